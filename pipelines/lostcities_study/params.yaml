# Each line is a sweep, as `cardlab train -m` takes it. Its keys override those of every_trial.
name: lostcities study
experiment: null  # smoke: the same questions in a minute
launcher: hydra/launcher=joblib
every_trial: >-
  game=lostcities seed=5,6,7,8,9 agent.steps=4800000 agent.max_stalls=1 evaluation.deals=2000
  tracking.experiment=cardlab-studies
smoke: agent.steps=2048 agent.envs=32 agent.minibatch=512 agent.width=8 evaluation.deals=10 seed=0

questions:
  reward_settings:  # A search, so it has seeds of its own.
    - >-
      reward=score,score_bonus,diff,diff_bonus,end_diff,win agent.gae_lambda=0.75,0.95 agent.entropy=0.05,0.15
      seed=0,1 agent.steps=1600000 evaluation.deals=1000
  rewards:  # Each with the setting that won most often in that search.
    - reward=score,score_bonus,diff,end_diff,win agent.gae_lambda=0.75 agent.entropy=0.15
    - reward=diff_bonus agent.gae_lambda=0.75 agent.entropy=0.05
