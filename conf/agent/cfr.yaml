name: cfr  # CFR+, for a small zero-sum game for two that lists its deals and information states
iterations: 1000  # the budget; each goes over the whole game tree once for each seat
