# Each line is a sweep, as `cardlab train -m` takes it. No recipe was tuned on these seeds.
name: poker study
experiment: null  # smoke: the same questions in seconds
every_trial: seed=701,702,703,704,705 threads=1 evaluation.deals=1000 tracking.experiment=cardlab-studies
smoke: experiment=smoke seed=0

questions:
  leduc:
    - game=leduc agent=mmd,cfr
    - game=leduc agent=ppo agent.steps=20000000
  kuhn:
    - game=kuhn agent=mmd,cfr
    - game=kuhn agent=ppo agent.steps=5000000
