# Every study has this same file, whatever its game. params.yaml beside it says what the study is.
vars:
  - stage: python ../stage.py

stages:
  plan:
    desc: Compose every trial. It always runs, since it also hashes each trial's game and the files that it names.
    cmd: ${stage} plan params.yaml trials.jsonl
    always_changed: true
    deps: [../../conf, ../stage.py, ../../src/cardlab]
    params:
      - params.yaml:
    outs:
      - trials.jsonl: {cache: false, persist: true}

  sweep:
    cmd: ${stage} sweep params.yaml trials.jsonl outputs
    deps:
      - trials.jsonl
      - ../stage.py
      - ../../src/cardlab/agents
      - ../../src/cardlab/arena
      - ../../src/cardlab/core
      - ../../src/cardlab/learn
      - ../../src/cardlab/runs
      - ../../src/cardlab/store
      - ../../src/cardlab/workflow
    outs:
      - outputs: {cache: false}

  compare:
    foreach: ${questions}
    do:
      cmd: ${stage} compare params.yaml outputs/${key} results/${key}.json results/${key}.png
      deps: ["outputs/${key}", ../stage.py, ../../src/cardlab]
      outs:
        - results/${key}.json: {cache: false, persist: true}
        - results/${key}.png: {cache: false, persist: true}

  record:
    cmd: ${stage} record_study params.yaml trials.jsonl outputs results record.json
    deps: [outputs, trials.jsonl, results, ../stage.py, ../../src/cardlab]
    params:
      - params.yaml:
    outs:
      - record.json: {cache: false, persist: true}
