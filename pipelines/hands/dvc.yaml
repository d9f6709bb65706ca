# dvc repro pipelines/hands/dvc.yaml
stages:
  hands:
    desc: Learn which hands a strong player keeps, for search.
    cmd: python stage.py params.yaml outputs/hands.npz gains.json
    deps:
      - stage.py
      - ../stage.py
      - ../../src/cardlab/__init__.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena/__init__.py
      - ../../src/cardlab/arena/stats/intervals.py
      - ../../src/cardlab/core
      - ../../src/cardlab/games/__init__.py
      - ../../src/cardlab/games/base.py
      - ../../src/cardlab/games/lostcities
      - ../../src/cardlab/games/streams.py
      - ../../src/cardlab/lostcities/__init__.py
      - ../../src/cardlab/lostcities/search/beliefs.py
      - ../../src/cardlab/lostcities/champion-0.1.npz
      - ../../src/cardlab/lostcities/champion.npz
      - ../../src/cardlab/lostcities/search/belief_model.py
      - ../../src/cardlab/lostcities/search/belief_training.py
    params:
      - params.yaml:
    outs:
      - outputs/hands.npz: {cache: false}
      - gains.json: {cache: false, persist: true}
