# Written by the pipeline: the agents and modules that its configurations name.
watch: []
agents: []
modules: []
