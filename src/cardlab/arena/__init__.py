"""Paired matches, their intervals, and ratings."""
