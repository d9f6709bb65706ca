"""PPO wholly on a GPU: the games, the advantages and the update stay there, and are replayed as CUDA graphs.

The games' own kernels run there, one thread a game, so the rules have one source. Everything but
`driver.py` and `CudaGraphs` also runs on CPU tensors, which is how the tests check it.
"""
