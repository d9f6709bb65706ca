# dvc repro pipelines/lostcities_study/dvc.yaml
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

  plan:
    cmd: ${stage} plan params.yaml trials.jsonl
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
      - params.yaml: [experiment, every_trial, smoke, questions]
    outs:
      - trials.jsonl: {cache: false, persist: true}

  sweep:
    cmd: ${stage} sweep params.yaml outputs trials.jsonl
    deps:
      - trials.jsonl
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
      - ../../src/cardlab/workflow/sweeps/cluster.py
      - ../../src/cardlab/workflow/config/compose.py
      - ../../src/cardlab/workflow/runs/folders.py
      - ../../src/cardlab/workflow/runs/input_hashes.py
      - ../../src/cardlab/workflow/sweeps/launchers.py
      - ../../src/cardlab/workflow/runs/named_agents.py
      - ../../src/cardlab/workflow/runs/learning.py
      - ../../src/cardlab/workflow/runs/machine.py
      - ../../src/cardlab/workflow/tracking/models.py
      - ../../src/cardlab/workflow/launch/planning.py
      - ../../src/cardlab/workflow/runs/provenance.py
      - ../../src/cardlab/workflow/tracking/pyfunc.py
      - ../../src/cardlab/workflow/launch/records.py
      - ../../src/cardlab/store/relocate.py
      - ../../src/cardlab/workflow/config/schema.py
      - ../../src/cardlab/workflow/stages/__init__.py
      - ../../src/cardlab/workflow/stages/resolved.py
      - ../../src/cardlab/workflow/stages/studying.py
      - ../../src/cardlab/workflow/stages/watching.py
      - ../../src/cardlab/store/client.py
      - ../../src/cardlab/workflow/sweeps/study.py
      - ../../src/cardlab/workflow/sweeps/sweep.py
      - ../../src/cardlab/workflow/tracking/mlflow_runs.py
      - ../../src/cardlab/workflow/launch/single_run.py
    params:
      - params.yaml: [name]
    outs:
      - outputs: {cache: false}

  compare:
    foreach: ${questions}
    do:
      cmd: ${stage} compare outputs/${key} results/${key}.json results/${key}.png
      deps:
        - outputs/${key}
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
        - ../../src/cardlab/lostcities/champion.npz
        - ../../src/cardlab/report
        - ../../src/cardlab/runs
        - ../../src/cardlab/workflow/__init__.py
        - ../../src/cardlab/workflow/stages/__init__.py
        - ../../src/cardlab/workflow/stages/reporting.py
      outs:
        - results/${key}.json: {cache: false, persist: true}
        - results/${key}.png: {cache: false, persist: true}
