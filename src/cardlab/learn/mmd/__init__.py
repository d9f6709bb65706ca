"""Self-play that converges: magnetic mirror descent, with an average policy. Read learner.py first."""
