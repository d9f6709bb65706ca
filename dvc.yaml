vars:
  - stage: python3 pipelines/stage.py

stages:
  configure:
    desc: Compose conf/ with params.yaml. Later stages depend only on the keys of the result that they use.
    cmd: ${stage} configure params.yaml pipelines/resolved blackjack lostcities
    deps:
      - conf
      - src/cardlab/workflow
    params:
      - params.yaml:
    outs:
      - pipelines/resolved/blackjack.yaml: {cache: false}
      - pipelines/resolved/lostcities.yaml: {cache: false}

  simulate:
    foreach: [blackjack, lostcities]
    do:
      desc: Fix the evaluation deals, and play the baseline agents on them.
      cmd: ${stage} simulate pipelines/resolved/${item}.yaml outputs/simulated/${item}
      deps:
        - src/cardlab/games
        - src/cardlab/arena
        - src/cardlab/workflow/evaluation.py
      params:
        - pipelines/resolved/${item}.yaml: [game, evaluation]
      outs:
        - outputs/simulated/${item}

  train_blackjack:
    cmd: ${stage} train pipelines/resolved/blackjack.yaml outputs/blackjack
    deps: &training_code
      - src/cardlab/games
      - src/cardlab/agents
      - src/cardlab/learn
      - src/cardlab/workflow/learners.py
      - src/cardlab/workflow/training.py
    params:
      - pipelines/resolved/blackjack.yaml: &training_keys [game, agent, reward, reward_options, seed, device]
    outs:
      - outputs/blackjack/agent.npz
      - outputs/blackjack/config.yaml
      - outputs/blackjack/curves.json
      - outputs/blackjack/policy.csv

  train_lostcities:
    cmd: ${stage} train pipelines/resolved/lostcities.yaml outputs/lostcities
    deps: *training_code
    params:
      - pipelines/resolved/lostcities.yaml: *training_keys
    outs:
      - outputs/lostcities/agent.npz
      - outputs/lostcities/config.yaml
      - outputs/lostcities/curves.json

  evaluate:
    foreach: [blackjack, lostcities]
    do:
      desc: Exact values for blackjack; paired deals with 95% intervals for Lost Cities.
      cmd: >-
        ${stage} evaluate pipelines/resolved/${item}.yaml outputs/simulated/${item}
        outputs/${item} metrics/${item}.json
      deps:
        - outputs/simulated/${item}
        - outputs/${item}/agent.npz
        - src/cardlab/games
        - src/cardlab/agents
        - src/cardlab/arena
        - src/cardlab/workflow/evaluation.py
        - src/cardlab/workflow/summary.py
      outs:
        - outputs/${item}/metrics.json
      metrics:
        - metrics/${item}.json: {cache: false}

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
      - src/cardlab/report
      - src/cardlab/coach/strategy.py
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
