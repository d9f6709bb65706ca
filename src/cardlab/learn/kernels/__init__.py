"""Compiled passes that make PPO faster on the CPU. PPO runs without them, and only the rounding differs.

The layers are so narrow that autograd spends as long between their matrix products as in them, and
holds Python's lock while it does. This folder computes what ppo/ defines in a few long compiled
calls, with the gradients written out by hand, so that threads can run side by side.
"""
