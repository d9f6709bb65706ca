# dvc repro pipelines/champion/dvc.yaml
# Outputs are not cached, so `dvc pull` of the main pipeline does not look for them.
vars:
  - stage: python ../stage.py
  - inputs/named.yaml

stages:
  inputs:
    foreach: ${watch}  # There is no such stage unless a configuration names an agent or a module.
    do:
      desc: Hash the files that the configurations name, so that a change to one is seen.
      cmd: ${stage} inputs inputs
      always_changed: true
      outs:
        - inputs/hashes.json: {cache: false, persist: true}

  configure:
    cmd: ${stage} configure params.yaml resolved margin match
    deps:
      - ../../conf
      - inputs
      - ../stage.py
      - ../../src/cardlab/__init__.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena
      - ../../src/cardlab/core
      - ../../src/cardlab/games/__init__.py
      - ../../src/cardlab/games/base.py
      - ../../src/cardlab/games/lostcities
      - ../../src/cardlab/games/rewards.py
      - ../../src/cardlab/games/streams.py
      - ../../src/cardlab/learn/__init__.py
      - ../../src/cardlab/learn/config.py
      - ../../src/cardlab/learn/loop.py
      - ../../src/cardlab/learn/table_config.py
      - ../../src/cardlab/runs
      - ../../src/cardlab/workflow
    params:
      - params.yaml:
    outs:
      - resolved/margin.yaml: {cache: false, persist: true}
      - resolved/match.yaml: {cache: false, persist: true}

  margin:
    desc: Learn single rounds from the score difference, on five and six colours.
    cmd: ${stage} train resolved/margin.yaml outputs/margin
    deps:
      - ../stage.py
      - ../../src/cardlab/__init__.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena/__init__.py
      - ../../src/cardlab/arena/duel.py
      - ../../src/cardlab/arena/evaluation.py
      - ../../src/cardlab/arena/stats/intervals.py
      - ../../src/cardlab/arena/play.py
      - ../../src/cardlab/arena/summary.py
      - ../../src/cardlab/arena/text.py
      - ../../src/cardlab/core
      - ../../src/cardlab/games/__init__.py
      - ../../src/cardlab/games/base.py
      - ../../src/cardlab/games/lostcities
      - ../../src/cardlab/games/rewards.py
      - ../../src/cardlab/games/streams.py
      - ../../src/cardlab/learn/__init__.py
      - ../../src/cardlab/learn/advantages.py
      - ../../src/cardlab/learn/config.py
      - ../../src/cardlab/learn/fused
      - ../../src/cardlab/learn/loop.py
      - ../../src/cardlab/learn/loss.py
      - ../../src/cardlab/learn/networks.py
      - ../../src/cardlab/learn/optimizer.py
      - ../../src/cardlab/learn/ppo.py
      - ../../src/cardlab/learn/process.py
      - ../../src/cardlab/learn/referee.py
      - ../../src/cardlab/learn/rollout.py
      - ../../src/cardlab/learn/sparse.py
      - ../../src/cardlab/learn/table_config.py
      - ../../src/cardlab/runs
      - ../../src/cardlab/workflow/__init__.py
      - ../../src/cardlab/workflow/runs/folders.py
      - ../../src/cardlab/workflow/runs/input_hashes.py
      - ../../src/cardlab/workflow/runs/named_agents.py
      - ../../src/cardlab/workflow/runs/learning.py
      - ../../src/cardlab/workflow/runs/machine.py
      - ../../src/cardlab/workflow/tracking/models.py
      - ../../src/cardlab/workflow/runs/provenance.py
      - ../../src/cardlab/workflow/tracking/pyfunc.py
      - ../../src/cardlab/store/relocate.py
      - ../../src/cardlab/workflow/config/schema.py
      - ../../src/cardlab/workflow/stages/__init__.py
      - ../../src/cardlab/workflow/stages/resolved.py
      - ../../src/cardlab/workflow/stages/training.py
      - ../../src/cardlab/store/client.py
      - ../../src/cardlab/workflow/tracking/mlflow_runs.py
      - ../../src/cardlab/workflow/launch/single_run.py
    params:
      - resolved/margin.yaml: &training_keys [game, agent, reward, reward_options, seed, device, modules, inputs, snapshots]
    outs:
      - outputs/margin: {cache: false}

  match:
    desc: Go on to play for the result, of single rounds and of matches.
    cmd: ${stage} train resolved/match.yaml outputs/match
    deps:
      - outputs/margin/agent.npz
      - ../stage.py
      - ../../src/cardlab/__init__.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena/__init__.py
      - ../../src/cardlab/arena/duel.py
      - ../../src/cardlab/arena/evaluation.py
      - ../../src/cardlab/arena/stats/intervals.py
      - ../../src/cardlab/arena/play.py
      - ../../src/cardlab/arena/summary.py
      - ../../src/cardlab/arena/text.py
      - ../../src/cardlab/core
      - ../../src/cardlab/games/__init__.py
      - ../../src/cardlab/games/base.py
      - ../../src/cardlab/games/lostcities
      - ../../src/cardlab/games/rewards.py
      - ../../src/cardlab/games/streams.py
      - ../../src/cardlab/learn/__init__.py
      - ../../src/cardlab/learn/advantages.py
      - ../../src/cardlab/learn/config.py
      - ../../src/cardlab/learn/fused
      - ../../src/cardlab/learn/loop.py
      - ../../src/cardlab/learn/loss.py
      - ../../src/cardlab/learn/networks.py
      - ../../src/cardlab/learn/optimizer.py
      - ../../src/cardlab/learn/ppo.py
      - ../../src/cardlab/learn/process.py
      - ../../src/cardlab/learn/referee.py
      - ../../src/cardlab/learn/rollout.py
      - ../../src/cardlab/learn/sparse.py
      - ../../src/cardlab/learn/table_config.py
      - ../../src/cardlab/runs
      - ../../src/cardlab/workflow/__init__.py
      - ../../src/cardlab/workflow/runs/folders.py
      - ../../src/cardlab/workflow/runs/input_hashes.py
      - ../../src/cardlab/workflow/runs/named_agents.py
      - ../../src/cardlab/workflow/runs/learning.py
      - ../../src/cardlab/workflow/runs/machine.py
      - ../../src/cardlab/workflow/tracking/models.py
      - ../../src/cardlab/workflow/runs/provenance.py
      - ../../src/cardlab/workflow/tracking/pyfunc.py
      - ../../src/cardlab/store/relocate.py
      - ../../src/cardlab/workflow/config/schema.py
      - ../../src/cardlab/workflow/stages/__init__.py
      - ../../src/cardlab/workflow/stages/resolved.py
      - ../../src/cardlab/workflow/stages/training.py
      - ../../src/cardlab/store/client.py
      - ../../src/cardlab/workflow/tracking/mlflow_runs.py
      - ../../src/cardlab/workflow/launch/single_run.py
    params:
      - resolved/match.yaml: *training_keys
    outs:
      - outputs/match: {cache: false}

  select:
    desc: Keep the checkpoint that does best against the pool of earlier agents.
    cmd: ${stage} select outputs/match outputs/margin outputs/champion.npz selection.json
    deps:
      - outputs/margin
      - outputs/match
      - ../stage.py
      - ../../src/cardlab/__init__.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena/__init__.py
      - ../../src/cardlab/arena/duel.py
      - ../../src/cardlab/arena/evaluation.py
      - ../../src/cardlab/arena/stats/intervals.py
      - ../../src/cardlab/arena/play.py
      - ../../src/cardlab/arena/selection.py
      - ../../src/cardlab/arena/summary.py
      - ../../src/cardlab/arena/text.py
      - ../../src/cardlab/core
      - ../../src/cardlab/games/__init__.py
      - ../../src/cardlab/games/base.py
      - ../../src/cardlab/games/lostcities
      - ../../src/cardlab/games/rewards.py
      - ../../src/cardlab/games/streams.py
      - ../../src/cardlab/learn/__init__.py
      - ../../src/cardlab/learn/config.py
      - ../../src/cardlab/learn/table_config.py
      - ../../src/cardlab/runs
      - ../../src/cardlab/workflow/__init__.py
      - ../../src/cardlab/workflow/config/schema.py
      - ../../src/cardlab/workflow/stages/__init__.py
      - ../../src/cardlab/workflow/stages/selecting.py
    outs:
      - outputs/champion.npz: {cache: false}
      - selection.json: {cache: false, persist: true}
