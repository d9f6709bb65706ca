# make hands
stages:
  hands:
    desc: Learn which hands a strong player keeps. This is search's belief model.
    cmd: python stage.py params.yaml outputs/hands.npz gains.json record.json
    deps:
      - stage.py
      - ../stage.py
      - ../../src/cardlab/__init__.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena
      - ../../src/cardlab/core
      - ../../src/cardlab/learn
      - ../../src/cardlab/runs
      - ../../src/cardlab/store
      - ../../src/cardlab/workflow
      - ../../src/cardlab/games
      - ../../src/cardlab/lostcities/champion-0.1.npz
      - ../../src/cardlab/lostcities/champion.npz
      - ../../src/cardlab/lostcities/search/__init__.py
      - ../../src/cardlab/lostcities/search/beliefs.py
      - ../../src/cardlab/lostcities/search/belief_model.py
      - ../../src/cardlab/lostcities/search/belief_training.py
    params:
      - params.yaml:
    outs:
      - outputs/hands.npz: {cache: false}
      - gains.json: {cache: false, persist: true}
      - record.json: {cache: false, persist: true}
