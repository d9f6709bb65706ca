# cardlab advise examples/position.yaml
hand: green wager, green 5, G9, red 7, 8R, blue 3, yellow 10, white 2
mine: red wager, red 4
theirs: yellow 2
discards: blue 2, blue 7  # each pile from its bottom to its top
opponent_known: yellow 6
