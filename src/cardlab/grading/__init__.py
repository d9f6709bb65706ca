"""`grade`: the exact value of a blackjack or casino strategy, from any file or agent."""
