# The defaults of every run. Override any key on the command line: game=lostcities agent.steps=1e6
defaults:
  - _self_
  - agent: qlearning  # Each game picks its own agent and reward.
  - reward: win
  - game: blackjack
  - optional tuning: ${game}_${agent}  # the recipe for this pair, if it has its own
  - experiment: null  # a named overlay, such as smoke
  - observation: null  # a file of your own in --config-dir
  - network: null  # likewise
  - optional budget: ${experiment}_${agent}  # the size of that experiment for this agent
  - override hydra/hydra_logging: disabled
  - override hydra/job_logging: none

seed: 0  # of training: its deals, its exploration and a network's first weights
threads: null  # null: as many as there are cores and agent.shards. The result does not depend on it.
device: auto  # auto, cpu or cuda
out: null  # the run folder; null: a fresh one under runs/
checkpoint_seconds: 20  # how often training saves itself
resume: same_code  # any_code: go on from a checkpoint although the training code was edited
snapshots: 0  # how many agents to keep along the way, in snapshots/
modules: {}  # modules of your own to import, by what they add: {network: my_network}

evaluation:
  deals: 4000  # fixed deals, which training never sees; two-player games play each from both seats
  seed: 0  # of those deals

tracking:
  enabled: true  # whether to log to MLflow
  experiment: null  # the MLflow experiment; null: cardlab-<game>
  diff: false  # whether to send your uncommitted changes too; otherwise MLflow gets only their hash

hydra:  # Hydra writes no files of its own, and stays in the current folder.
  output_subdir: null
  run:
    dir: .
  job:
    chdir: false
