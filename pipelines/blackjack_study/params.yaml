# Each line is a sweep, as `cardlab train -m` takes it.
name: blackjack study
experiment: null  # smoke: the same questions in seconds
launcher: hydra/launcher=joblib
every_trial: game=blackjack seed=0,1,2,3,4 evaluation.deals=100 tracking.experiment=cardlab-studies
smoke: agent.games=1000 seed=0

questions:
  states:
    - game.state=total,total_aces,total_aces_dealer,total_soft_dealer,cards agent.games=10000,100000,1000000,10000000,100000000
  learners:
    - agent=qlearning,sarsa,montecarlo game.state=total_soft_dealer agent.games=100000,1000000,10000000,100000000
  alpha:
    - experiment=assignment agent.alpha=0.001,0.003,0.01,0.1,0.5
  beta:
    - experiment=assignment agent.beta=0.991,0.999,0.9999,0.99995,0.99999
  gamma:
    - experiment=assignment agent.gamma=0.1,0.5,0.9,0.99
