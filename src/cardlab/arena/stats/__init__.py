"""From games' results to intervals, verdicts and ratings."""
