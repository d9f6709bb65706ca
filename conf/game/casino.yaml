# @package _global_
defaults:
  - override /agent: qlearning
  - override /reward: win

game:
  name: casino
  state: cards  # as in blackjack; the agent also sees which moves are legal
  decks: 6  # 1 to 8, or infinite
  hits_soft_17: false  # whether the dealer draws on a soft 17
  double_after_split: true  # whether a split hand may double
  max_hands: 4  # 1 to 4: the most hands that splitting can make
  surrender: false  # whether half the bet can be given up, as the first decision
  blackjack_pays: 1.5  # for a natural: 1.5 is 3:2, and 1.2 is 6:5
