# make champion
# Outputs are not cached, so `dvc pull` of the main pipeline does not look for them.
vars:
  - stage: python ../stage.py

stages:
  configure:
    desc: Compose conf/ with params.yaml. It always runs, since it also hashes the files that they name.
    cmd: ${stage} phases params.yaml resolved margin match
    always_changed: true
    deps: [../../conf, ../stage.py, ../../src/cardlab]
    params:
      - params.yaml:
    outs:
      - resolved: {cache: false, persist: true}

  margin:
    desc: Learn single rounds from the score difference, on five and six colours.
    cmd: ${stage} train resolved/margin.yaml outputs/margin
    deps:
      - ../stage.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena
      - ../../src/cardlab/core
      - ../../src/cardlab/learn
      - ../../src/cardlab/runs
      - ../../src/cardlab/store
      - ../../src/cardlab/workflow
    params:
      - resolved/margin.yaml: &training_keys [game, agent, reward, reward_options, seed, device, snapshots, modules, code, inputs]
    outs:
      - outputs/margin: {cache: false}

  match:
    desc: Go on to play for the result, of single rounds and of matches.
    cmd: ${stage} train resolved/match.yaml outputs/match
    deps:
      - outputs/margin
      - ../stage.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena
      - ../../src/cardlab/core
      - ../../src/cardlab/learn
      - ../../src/cardlab/runs
      - ../../src/cardlab/store
      - ../../src/cardlab/workflow
    params:
      - resolved/match.yaml: *training_keys
    outs:
      - outputs/match: {cache: false}

  select:
    desc: Keep the checkpoint that does best against the pool of earlier agents, and record what trained it.
    cmd:
      - ${stage} select outputs/match outputs/margin outputs/champion.npz selection.json
      - ${stage} record record.json outputs outputs/champion.npz selection.json
    deps: [outputs/margin, outputs/match, resolved, ../stage.py, ../../src/cardlab]
    params:
      - params.yaml:
    outs:
      - outputs/champion.npz: {cache: false}
      - selection.json: {cache: false, persist: true}
      - record.json: {cache: false, persist: true}
