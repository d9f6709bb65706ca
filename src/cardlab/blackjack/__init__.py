"""What users get from blackjack: grading, advice, its report section, its tab and its environment."""
