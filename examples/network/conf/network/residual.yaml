# @package _global_
modules:
  network: residual  # imported, so that it registers the network
agent:
  network: residual
  width: 128
