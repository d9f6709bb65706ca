"""Train SB3's MaskablePPO on cardlab's Lost Cities environment, and enter it in the arena.

pip install sb3-contrib
python examples/sb3_maskable_ppo.py train sb3.zip --steps 200000
cardlab arena "cmd:python examples/sb3_maskable_ppo.py bot sb3.zip" random heuristic --deals 100
"""

import argparse
import json
import sys

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import cardlab.envs


def train(path: str, steps: int) -> None:
    envs = DummyVecEnv([lambda: cardlab.envs.lostcities_gym(opponent="heuristic", reward="diff")] * 8)
    envs = VecNormalize(envs, norm_obs=False)  # Rewards are in points.
    MaskablePPO("MlpPolicy", envs, n_steps=128, batch_size=256, n_epochs=2, seed=0).learn(steps).save(path)


def bot(path: str) -> None:
    """The bot protocol: a position on each line in, a move on each line out."""
    model = MaskablePPO.load(path)
    for line in sys.stdin:
        position = json.loads(line)
        observation, mask = cardlab.envs.encode_position(position)
        action, _ = model.predict(observation, action_masks=mask, deterministic=True)
        move = cardlab.envs.decode_action(position, int(action))
        print(json.dumps({"id": position.get("id"), "move": move}), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["train", "bot"])
    parser.add_argument("model")
    parser.add_argument("--steps", type=int, default=200_000)
    arguments = parser.parse_args()
    if arguments.job == "train":
        train(arguments.model, arguments.steps)
    else:
        bot(arguments.model)
