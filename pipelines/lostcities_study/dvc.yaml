# dvc repro pipelines/lostcities_study/dvc.yaml
vars:
  - stage: python3 ../stage.py

stages:
  sweep:
    cmd: ${stage} sweep params.yaml outputs
    deps:
      - ../../conf
      - ../../src/cardlab/games/lostcities
      - ../../src/cardlab/learn
    params:
      - params.yaml: [experiment, every_trial, smoke, questions]
    outs:
      - outputs: {cache: false}

  compare:
    foreach: ${questions}
    do:
      cmd: ${stage} compare outputs/${key} results/${key}.json results/${key}.png
      deps:
        - outputs/${key}
        - ../../src/cardlab/arena/seeds.py
        - ../../src/cardlab/report/comparison.py
        - ../../src/cardlab/report/sweep_plots.py
      outs:
        - results/${key}.json: {cache: false}
        - results/${key}.png: {cache: false}
