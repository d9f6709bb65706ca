name: ppo
steps: 30_000_000  # the budget, in turns; rounded up to whole iterations of envs × rollout

network: null  # mlp; shared, whose weights serve every colour; a name that a module of yours registers; null: as suits the observation
width: 48
layers: 2

envs: 512  # games played at once
rollout: 32  # turns of each game between updates
minibatch: 2048
epochs: 1
shards: 2  # the games are split into this many parts, one thread's work each; raise it with envs and minibatch on more cores
cuda_scale: 4  # accepted, with no effect: a configuration is the same recipe on every device

optimizer: adam  # adam or muon
precision: float32  # or bfloat16, which is faster on processors that have it and much slower on the others
fused: false  # true: a shared network and the referee run compiled passes in place of autograd, on the CPU in float32; rounding differs
learning_rate: 0.005  # falls linearly to 0
max_grad_norm: 1.0
clip: 0.2
gamma: 1.0
gae_lambda: 0.9  # With a low lambda and little entropy, the agent never learns to play a wager.
entropy: 0.1
entropy_end: 0.2  # the share of the entropy bonus that is left at the end
value_weight: 0.5
forecast_weight: 0.0  # above 0, the critics also learn the margin and the winning chance; search uses a referee's
referee: 0  # above 0, the width of a second critic that sees both hands and takes the luck out of the advantages

stall_penalty: 1.0  # to both seats when a round reaches the turn limit, in scaled reward
max_stalls: 0.5  # Training stops if more than this share of games stall, 20 iterations in a row.

mix: []  # rule changes, one for each shard in turn, such as [{suits: 5}, {suits: 6}]
init: null  # an agent whose weights, width and layers training starts from
opponent: null  # a fixed agent to play against; null: self-play
