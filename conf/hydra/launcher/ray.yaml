# Runs a sweep's trials on an existing Ray cluster: cardlab train -m seed=0,1 hydra/launcher=ray
_target_: cardlab.workflow.cluster
ray:
  init:  # arguments of ray.init
    address: auto  # RAY_ADDRESS or this machine's cluster; else HOST:PORT
  remote:  # options of each trial's task; its CPUs are `threads`, or one
    max_retries: 3  # for a trial whose worker dies
