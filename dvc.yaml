# params.yaml lists the games, and each gets a simulate, a train and an evaluate stage.
#
# A stage lists the shared folders of code that it runs. A game's own code is not listed: `configure` writes its
# hash as the `code` key of pipelines/resolved/NAME.yaml, so an edit to one game does not retrain another.
# tests/workflow/pipeline fails if a stage imports or reads a file that neither covers.
#
# An output that git tracks has `persist`, or DVC would delete it before a stage that then fails.
vars:
  - stage: python pipelines/stage.py
  - pipelines/inputs/watch.yaml

stages:
  inputs:
    foreach: ${watch}  # There is no such stage unless params.yaml leads to an agent file or to code of your own.
    do:
      desc: Hash the agents, modules and configuration files that this file cannot list.
      cmd: ${stage} inputs params.yaml pipelines/inputs
      always_changed: true
      outs:
        - pipelines/inputs/hashes.json: {cache: false, persist: true}

  configure:
    desc: Compose conf/ with params.yaml. Later stages depend only on the keys of the result that they use.
    cmd: ${stage} configure params.yaml pipelines/resolved pipelines/inputs
    deps: [conf, pipelines/inputs, pipelines/stage.py, src/cardlab]
    params:
      - params.yaml:
    outs:
      - pipelines/resolved: {cache: false, persist: true}

  simulate:
    foreach: ${games}
    do:
      desc: Fix the evaluation deals, and play the game's baseline agents on them.
      cmd: ${stage} simulate pipelines/resolved/${item}.yaml outputs/simulated/${item}
      deps: &shared_code
        - pipelines/stage.py
        - src/cardlab/agents
        - src/cardlab/arena
        - src/cardlab/core
        - src/cardlab/learn
        - src/cardlab/runs
        - src/cardlab/store
        - src/cardlab/workflow
      params:
        - pipelines/resolved/${item}.yaml: [game, evaluation, modules, code, inputs]
      outs:
        - outputs/simulated/${item}

  train:
    foreach: ${games}
    do:
      desc: Train a table (blackjack, the casino) or train PPO (Lost Cities), or the learner that the game or agent.name picks.
      cmd: ${stage} train pipelines/resolved/${item}.yaml outputs/trained/${item}
      deps: *shared_code
      params:
        - pipelines/resolved/${item}.yaml: [game, agent, reward, reward_options, seed, device, snapshots, modules, code, inputs]
      outs:
        - outputs/trained/${item}

  evaluate:
    foreach: ${games}
    do:
      desc: Grade the agent on the fixed deals, and exactly if the game is solved. This completes its run folder.
      cmd: >-
        ${stage} evaluate pipelines/resolved/${item}.yaml outputs/simulated/${item} outputs/trained/${item}
        outputs/${item} metrics/${item}.json outputs/evaluated/${item}.json
      deps:
        - outputs/simulated/${item}
        - outputs/trained/${item}
        - pipelines/stage.py
        - src/cardlab/agents
        - src/cardlab/arena
        - src/cardlab/core
        - src/cardlab/learn
        - src/cardlab/runs
        - src/cardlab/store
        - src/cardlab/workflow
      params:
        - pipelines/resolved/${item}.yaml: [label, evaluation, code, inputs]
      outs:
        - outputs/${item}
        - outputs/evaluated/${item}.json  # The run folder's hashes. `report` cannot list a folder for each game.
      metrics:
        - metrics/${item}.json: {cache: false, persist: true}

  report:
    desc: One self-contained page about every game's run.
    cmd: ${stage} report params.yaml outputs/evaluated outputs/report.html
    deps: [outputs/evaluated, pipelines/resolved, pipelines/stage.py, src/cardlab]
    params: [games]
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
