# dvc repro pipelines/champion/dvc.yaml
# Outputs are not cached, so `dvc pull` of the main pipeline does not look for them.
vars:
  - stage: python3 ../stage.py

stages:
  configure:
    cmd: ${stage} configure params.yaml resolved margin match
    deps:
      - ../../conf
    params:
      - params.yaml:
    outs:
      - resolved/margin.yaml: {cache: false}
      - resolved/match.yaml: {cache: false}

  margin:
    desc: Learn single rounds from the score difference, on five and six colours.
    cmd: ${stage} train resolved/margin.yaml outputs/margin
    deps:
      - ../../src/cardlab/games/lostcities
      - ../../src/cardlab/learn
    params:
      - resolved/margin.yaml: &training_keys [game, agent, reward, reward_options, seed, device, snapshots]
    outs:
      - outputs/margin: {cache: false}

  match:
    desc: Go on to play for the result, of single rounds and of matches.
    cmd: ${stage} train resolved/match.yaml outputs/match
    deps:
      - ../../src/cardlab/games/lostcities
      - ../../src/cardlab/learn
      - outputs/margin/agent.npz
    params:
      - resolved/match.yaml: *training_keys
    outs:
      - outputs/match: {cache: false}

  select:
    desc: Keep the checkpoint that does best against the pool of earlier agents.
    cmd: ${stage} select outputs/match outputs/margin outputs/champion.npz selection.json
    deps:
      - ../../src/cardlab/arena/selection.py
      - outputs/margin
      - outputs/match
    outs:
      - outputs/champion.npz: {cache: false}
      - selection.json: {cache: false}
