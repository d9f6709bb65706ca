"""Positions of any game as people give them, and advice on them."""
