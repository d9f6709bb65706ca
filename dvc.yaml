# A stage lists every project file that it imports or reads. tests/workflow/pipeline/test_pipeline.py fails on one left out.
# An output that git tracks has `persist`, or DVC would delete it before a stage that then fails.
vars:
  - stage: python pipelines/stage.py
  - pipelines/inputs/named.yaml

stages:
  inputs:
    foreach: ${watch}  # There is no such stage unless a configuration names an agent or a module.
    do:
      desc: Hash the files that the configurations name, so that a change to one is seen.
      cmd: ${stage} inputs pipelines/inputs
      always_changed: true
      outs:
        - pipelines/inputs/hashes.json: {cache: false, persist: true}

  configure:
    desc: Compose conf/ with params.yaml. Later stages depend only on the keys of the result that they use.
    cmd: ${stage} configure params.yaml pipelines/resolved blackjack lostcities
    deps:
      - conf
      - pipelines/inputs
      - pipelines/stage.py
      - src/cardlab/__init__.py
      - src/cardlab/agents
      - src/cardlab/arena
      - src/cardlab/core
      - src/cardlab/games/__init__.py
      - src/cardlab/games/base.py
      - src/cardlab/games/blackjack
      - src/cardlab/games/lostcities
      - src/cardlab/games/rewards.py
      - src/cardlab/games/streams.py
      - src/cardlab/learn/__init__.py
      - src/cardlab/learn/config.py
      - src/cardlab/learn/loop.py
      - src/cardlab/learn/table_config.py
      - src/cardlab/runs
      - src/cardlab/workflow
    params:
      - params.yaml:
    outs:
      - pipelines/resolved/blackjack.yaml: {cache: false, persist: true}
      - pipelines/resolved/lostcities.yaml: {cache: false, persist: true}

  simulate:
    foreach: &games  # each with the file that grades it
      blackjack: blackjack/strategy.py
      lostcities: games/lostcities/baselines.py
    do:
      desc: Fix the evaluation deals, and play the baseline agents on them.
      cmd: ${stage} simulate pipelines/resolved/${key}.yaml outputs/simulated/${key}
      deps:
        - pipelines/stage.py
        - src/cardlab/${item}
        - src/cardlab/${key}/__init__.py
        - src/cardlab/__init__.py
        - src/cardlab/agents
        - src/cardlab/arena/__init__.py
        - src/cardlab/arena/duel.py
        - src/cardlab/arena/evaluation.py
        - src/cardlab/arena/stats/intervals.py
        - src/cardlab/arena/play.py
        - src/cardlab/arena/summary.py
        - src/cardlab/arena/text.py
        - src/cardlab/core
        - src/cardlab/games/${key}
        - src/cardlab/games/__init__.py
        - src/cardlab/games/base.py
        - src/cardlab/games/rewards.py
        - src/cardlab/games/streams.py
        - src/cardlab/learn/__init__.py
        - src/cardlab/learn/config.py
        - src/cardlab/learn/table_config.py
        - src/cardlab/runs
        - src/cardlab/workflow/__init__.py
        - src/cardlab/workflow/runs/folders.py
        - src/cardlab/store/relocate.py
        - src/cardlab/workflow/config/schema.py
        - src/cardlab/workflow/stages/__init__.py
        - src/cardlab/workflow/stages/evaluating.py
        - src/cardlab/workflow/stages/resolved.py
        - src/cardlab/store/client.py
      params:
        - pipelines/resolved/${key}.yaml: [game, evaluation, modules, inputs]
      outs:
        - outputs/simulated/${key}

  train_blackjack:
    cmd: ${stage} train pipelines/resolved/blackjack.yaml outputs/blackjack
    deps:
      - pipelines/stage.py
      - src/cardlab/__init__.py
      - src/cardlab/agents
      - src/cardlab/arena/__init__.py
      - src/cardlab/arena/duel.py
      - src/cardlab/arena/evaluation.py
      - src/cardlab/arena/stats/intervals.py
      - src/cardlab/arena/play.py
      - src/cardlab/arena/summary.py
      - src/cardlab/arena/text.py
      - src/cardlab/blackjack/__init__.py
      - src/cardlab/blackjack/strategy.py
      - src/cardlab/core
      - src/cardlab/games/__init__.py
      - src/cardlab/games/base.py
      - src/cardlab/games/blackjack
      - src/cardlab/games/rewards.py
      - src/cardlab/games/streams.py
      - src/cardlab/learn
      - src/cardlab/runs
      - src/cardlab/workflow/__init__.py
      - src/cardlab/workflow/runs/folders.py
      - src/cardlab/workflow/runs/input_hashes.py
      - src/cardlab/workflow/runs/named_agents.py
      - src/cardlab/workflow/runs/learning.py
      - src/cardlab/workflow/runs/machine.py
      - src/cardlab/workflow/tracking/models.py
      - src/cardlab/workflow/runs/provenance.py
      - src/cardlab/workflow/tracking/pyfunc.py
      - src/cardlab/store/relocate.py
      - src/cardlab/workflow/config/schema.py
      - src/cardlab/workflow/stages/__init__.py
      - src/cardlab/workflow/stages/resolved.py
      - src/cardlab/workflow/stages/training.py
      - src/cardlab/store/client.py
      - src/cardlab/workflow/tracking/mlflow_runs.py
      - src/cardlab/workflow/launch/single_run.py
    params:
      - pipelines/resolved/blackjack.yaml: [game, agent, reward, reward_options, seed, device, modules, inputs, snapshots]
    outs:
      - outputs/blackjack/agent.npz
      - outputs/blackjack/config.yaml
      - outputs/blackjack/curves.json
      - outputs/blackjack/policy.csv

  train_lostcities:
    cmd: ${stage} train pipelines/resolved/lostcities.yaml outputs/lostcities
    deps:
      - pipelines/stage.py
      - src/cardlab/__init__.py
      - src/cardlab/agents
      - src/cardlab/arena/__init__.py
      - src/cardlab/arena/duel.py
      - src/cardlab/arena/evaluation.py
      - src/cardlab/arena/stats/intervals.py
      - src/cardlab/arena/play.py
      - src/cardlab/arena/summary.py
      - src/cardlab/arena/text.py
      - src/cardlab/core
      - src/cardlab/games/__init__.py
      - src/cardlab/games/base.py
      - src/cardlab/games/lostcities
      - src/cardlab/games/rewards.py
      - src/cardlab/games/streams.py
      - src/cardlab/learn/__init__.py
      - src/cardlab/learn/advantages.py
      - src/cardlab/learn/config.py
      - src/cardlab/learn/fused
      - src/cardlab/learn/loop.py
      - src/cardlab/learn/loss.py
      - src/cardlab/learn/networks.py
      - src/cardlab/learn/optimizer.py
      - src/cardlab/learn/ppo.py
      - src/cardlab/learn/process.py
      - src/cardlab/learn/referee.py
      - src/cardlab/learn/rollout.py
      - src/cardlab/learn/sparse.py
      - src/cardlab/learn/table_config.py
      - src/cardlab/runs
      - src/cardlab/workflow/__init__.py
      - src/cardlab/workflow/runs/folders.py
      - src/cardlab/workflow/runs/input_hashes.py
      - src/cardlab/workflow/runs/named_agents.py
      - src/cardlab/workflow/runs/learning.py
      - src/cardlab/workflow/runs/machine.py
      - src/cardlab/workflow/tracking/models.py
      - src/cardlab/workflow/runs/provenance.py
      - src/cardlab/workflow/tracking/pyfunc.py
      - src/cardlab/store/relocate.py
      - src/cardlab/workflow/config/schema.py
      - src/cardlab/workflow/stages/__init__.py
      - src/cardlab/workflow/stages/resolved.py
      - src/cardlab/workflow/stages/training.py
      - src/cardlab/store/client.py
      - src/cardlab/workflow/tracking/mlflow_runs.py
      - src/cardlab/workflow/launch/single_run.py
    params:
      - pipelines/resolved/lostcities.yaml: [game, agent, reward, reward_options, seed, device, modules, inputs, snapshots]
    outs:
      - outputs/lostcities/agent.npz
      - outputs/lostcities/config.yaml
      - outputs/lostcities/curves.json

  evaluate:
    foreach: *games
    do:
      desc: Exact values for blackjack; paired deals with 95% intervals for Lost Cities.
      cmd: >-
        ${stage} evaluate pipelines/resolved/${key}.yaml outputs/simulated/${key}
        outputs/${key} metrics/${key}.json
      deps:
        - outputs/simulated/${key}
        - outputs/${key}/agent.npz
        - outputs/${key}/config.yaml
        - outputs/${key}/curves.json
        - pipelines/stage.py
        - src/cardlab/${item}
        - src/cardlab/${key}/__init__.py
        - src/cardlab/__init__.py
        - src/cardlab/agents
        - src/cardlab/arena/__init__.py
        - src/cardlab/arena/duel.py
        - src/cardlab/arena/evaluation.py
        - src/cardlab/arena/stats/intervals.py
        - src/cardlab/arena/play.py
        - src/cardlab/arena/summary.py
        - src/cardlab/arena/text.py
        - src/cardlab/core
        - src/cardlab/games/${key}
        - src/cardlab/games/__init__.py
        - src/cardlab/games/base.py
        - src/cardlab/games/rewards.py
        - src/cardlab/games/streams.py
        - src/cardlab/learn/__init__.py
        - src/cardlab/learn/config.py
        - src/cardlab/learn/loop.py
        - src/cardlab/learn/table_config.py
        - src/cardlab/runs
        - src/cardlab/workflow/__init__.py
        - src/cardlab/workflow/runs/folders.py
        - src/cardlab/workflow/runs/input_hashes.py
        - src/cardlab/workflow/runs/named_agents.py
        - src/cardlab/workflow/runs/machine.py
        - src/cardlab/workflow/tracking/models.py
        - src/cardlab/workflow/runs/provenance.py
        - src/cardlab/workflow/tracking/pyfunc.py
        - src/cardlab/store/relocate.py
        - src/cardlab/workflow/config/schema.py
        - src/cardlab/workflow/stages/__init__.py
        - src/cardlab/workflow/stages/evaluating.py
        - src/cardlab/workflow/stages/resolved.py
        - src/cardlab/store/client.py
        - src/cardlab/workflow/tracking/mlflow_runs.py
      params:
        - pipelines/resolved/${key}.yaml: [evaluation, inputs]
      outs:
        - outputs/${key}/metrics.json
      metrics:
        - metrics/${key}.json: {cache: false, persist: true}

  report:
    cmd: ${stage} report outputs/report.html outputs/blackjack outputs/lostcities
    deps:
      - outputs/blackjack/agent.npz
      - outputs/blackjack/config.yaml
      - outputs/blackjack/curves.json
      - outputs/blackjack/metrics.json
      - outputs/lostcities/agent.npz
      - outputs/lostcities/config.yaml
      - outputs/lostcities/curves.json
      - outputs/lostcities/metrics.json
      - pipelines/stage.py
      - src/cardlab/__init__.py
      - src/cardlab/agents
      - src/cardlab/arena
      - src/cardlab/blackjack/__init__.py
      - src/cardlab/blackjack/section.py
      - src/cardlab/blackjack/strategy.py
      - src/cardlab/blackjack/templates/chart.html
      - src/cardlab/core
      - src/cardlab/games/__init__.py
      - src/cardlab/games/base.py
      - src/cardlab/games/blackjack
      - src/cardlab/games/lostcities
      - src/cardlab/games/rewards.py
      - src/cardlab/games/streams.py
      - src/cardlab/lostcities/__init__.py
      - src/cardlab/lostcities/report/habits.py
      - src/cardlab/lostcities/report/section.py
      - src/cardlab/lostcities/templates/game.html
      - src/cardlab/report
      - src/cardlab/runs
      - src/cardlab/workflow/__init__.py
      - src/cardlab/workflow/stages/__init__.py
      - src/cardlab/workflow/stages/reporting.py
    outs:
      - outputs/report.html

plots:
  - blackjack_regret:
      x: step
      y: {outputs/blackjack/curves.json: regret}
      x_label: budget used
  - lostcities_win_rate:
      x: step
      y: {outputs/lostcities/curves.json: win_rate_vs_heuristic}
      x_label: turns
  - lostcities_wagers:
      x: step
      y: {outputs/lostcities/curves.json: wagers}
      x_label: turns
