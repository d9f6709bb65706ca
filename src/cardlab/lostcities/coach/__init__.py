"""Advice on a position, and reviews of a game."""
