"""Judging play: Lost Cities advice and reviews, and grades for blackjack strategies."""
