name: ppo
steps: 30_000_000  # the budget, in turns; rounded up to whole iterations of envs × rollout

network: null  # mlp; shared, whose weights serve every colour; a name that a module of yours registers; null: as suits the observation
width: 48  # units in a hidden layer
layers: 2  # hidden layers

envs: 512  # games played at once
rollout: 32  # turns of each game between updates
minibatch: 2048  # turns in a gradient step
epochs: 1  # passes over each rollout
shards: 2  # the games are split into this many parts, one CPU thread's work each; raise it with envs and minibatch on more cores

optimizer: adam  # adam or muon
precision: float32  # bfloat16 is faster on processors that have it and much slower on the others; tfloat32 lets a GPU round the factors of a product, and is float32 on a CPU
fused: false  # true: a shared network and the referee run compiled passes in place of autograd, on the CPU in float32; rounding differs
learning_rate: 0.005  # falls linearly to 0
max_grad_norm: 1.0  # a longer gradient is scaled down to this
clip: 0.2  # how far a move's probability ratio may go from 1 before the objective stops rewarding it
gamma: 1.0  # the discount on later rewards
gae_lambda: 0.9  # how far advantages look past the critic's next value; too low, and late payoffs are missed
entropy: 0.1  # the weight of the bonus for keeping the policy open, at the start
entropy_end: 0.2  # the share of the entropy bonus that is left at the end
value_weight: 0.5  # the weight of the critic's error in the loss
forecast_weight: 0.0  # above 0, the critics also learn the margin and the winning chance; search uses a referee's
referee: 0  # above 0, the width of a second critic that sees both hands and takes the chance of the draws out of the advantages

stall_penalty: 1.0  # to both seats when a round reaches the turn limit, in scaled reward
max_stalls: 0.5  # Training stops if more than this share of games stall, 20 iterations in a row.

mix: []  # rule changes, one for each shard in turn, such as [{suits: 5}, {suits: 6}]
init: null  # an agent whose weights, width and layers training starts from; learning_rate and entropy are then divided by 30, unless you give them
opponent: null  # a fixed agent to play against; null: self-play
