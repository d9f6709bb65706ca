"""Q-learning, SARSA and Monte Carlo control, for one-player games whose states fit in a table."""
