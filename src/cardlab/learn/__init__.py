"""What trains: Q-learning, PPO, and the loop that checkpoints both."""
