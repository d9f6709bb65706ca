# Each line is a sweep, as `cardlab train -m` takes it. Its keys override those of every_trial.
name: inputs study
experiment: null  # smoke: the same questions in a minute
launcher: hydra/launcher=joblib
every_trial: >-
  game=lostcities seed=5,6,7,8,9 agent.steps=4800000 agent.max_stalls=1 evaluation.deals=2000
  tracking.experiment=cardlab-studies
smoke: agent.steps=2048 agent.envs=32 agent.minibatch=512 agent.width=8 evaluation.deals=10 seed=0

questions:
  equal_turns:
    - game.observation=flat901,flat_top,symmetric,ranked agent.network=shared
    - game.observation=flat901,flat_top,symmetric agent.network=mlp agent.width=128
  # The turns that fit in the CPU time of the first line, on an AMD EPYC (Zen 3). They are fixed so that results repeat.
  equal_time:
    - game.observation=ranked agent.network=shared
    - game.observation=flat901 agent.network=shared agent.steps=4720000
    - game.observation=flat_top agent.network=shared agent.steps=6270000
    - game.observation=symmetric agent.network=shared agent.steps=5580000
    - game.observation=flat901 agent.network=mlp agent.width=128 agent.steps=2020000
    - game.observation=flat_top agent.network=mlp agent.width=128 agent.steps=2530000
    - game.observation=symmetric agent.network=mlp agent.width=128 agent.steps=2120000
  # Whether the budget decides the answer: all of the discard piles or their top cards, with three times the turns.
  longer:
    - game.observation=flat901,flat_top agent.network=mlp agent.width=128 agent.steps=14400000
    - game.observation=flat901,flat_top agent.network=shared agent.steps=14400000
