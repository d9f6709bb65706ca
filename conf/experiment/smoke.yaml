# @package _global_
# Any game and agent in seconds; conf/budget/ has each agent's size. It shows that things run, not how well they learn.
evaluation:
  deals: 100
