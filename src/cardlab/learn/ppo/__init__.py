"""Masked PPO in plain torch. Read learner.py first, then collector.py, advantages.py, loss.py and networks.py."""
