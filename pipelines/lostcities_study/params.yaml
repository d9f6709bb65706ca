# Each line is a sweep, as `cardlab train -m` takes it.
name: lostcities study
experiment: null  # smoke: the same questions in a minute
launcher: hydra/launcher=joblib
every_trial: game=lostcities agent.steps=4000000 seed=0,1,2,3,4 tracking.experiment=cardlab-studies
smoke: agent.steps=2048 agent.envs=32 agent.minibatch=512 agent.width=8 evaluation.deals=10 seed=0

questions:
  rewards:
    - reward=score,score_bonus,diff,diff_bonus,end_diff,win
  exploration:
    - reward=diff,end_diff agent.gae_lambda=0.8 agent.entropy=0.04
    - reward=diff,end_diff agent.gae_lambda=0.95 agent.entropy=0.12
  encodings_at_equal_turns:
    - game.observation=symmetric
    - experiment=post game.observation=flat901,flat_top
  encodings_at_equal_time:  # Budgets follow the training speeds in docs/performance.md.
    - game.observation=symmetric
    - experiment=post game.observation=flat901,flat_top agent.steps=1500000
