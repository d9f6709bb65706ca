# @package _global_
defaults:
  - override /agent: qlearning
  - override /reward: win

game:
  name: blackjack
  state: cards  # total, total_aces, total_aces_dealer, total_soft_dealer or cards
  decks: 1  # 1 to 8, or infinite
  dealer_stands: 17  # the lowest total that the dealer stands on
  hits_soft_17: false  # whether the dealer draws on a soft 17
  natural: plain  # plain: an ordinary 21; wins: beats a drawn 21; pays: wins 1.5
