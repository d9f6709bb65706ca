"""`agent.fused`: the shared network's layers, losses and Muon step on the CPU, with gradients written out by hand.

The layers are so narrow that autograd spends as long between their matrix products as in them, and
holds Python's lock while it does. This folder computes what networks.py, loss.py, referee.py and
optimizer.py define, in a few long compiled calls that threads can run side by side. Only the rounding differs.
The plain MLP borrows the matrix product alone, in dense.py, whatever that setting.
"""
