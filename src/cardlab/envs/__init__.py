"""The games as PettingZoo and Gymnasium environments, over the engines that cardlab trains on.

Keyword arguments beyond those named are the game's rule options, such as `suits=6` or `decks=2`.
"""

from typing import Any

import gymnasium
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from cardlab.blackjack.env import BlackjackEnv
from cardlab.casino.env import CasinoEnv
from cardlab.lostcities.envs.aec import LostCitiesAEC
from cardlab.lostcities.envs.gym import LostCitiesEnv
from cardlab.lostcities.envs.table import decode_action, encode_position

__all__ = ["blackjack", "casino", "decode_action", "encode_position", "lostcities", "lostcities_gym"]

gymnasium.register("cardlab/Blackjack-v0", "cardlab.blackjack.env:BlackjackEnv")
gymnasium.register("cardlab/Casino-v0", "cardlab.casino.env:CasinoEnv")
gymnasium.register("cardlab/LostCities-v0", "cardlab.lostcities.envs.gym:LostCitiesEnv")


def lostcities(reward: str = "end_diff", render_mode: str | None = None, **rules: Any) -> AECEnv:
    """Lost Cities for PettingZoo. An observation is {"observation": ..., "action_mask": ...}."""
    return OrderEnforcingWrapper(LostCitiesAEC(reward, render_mode, **rules))


def lostcities_gym(
    opponent: Any = "heuristic", reward: str = "end_diff", render_mode: str | None = None, **rules: Any
) -> LostCitiesEnv:
    """Lost Cities for Gymnasium, against an AGENT. `action_masks()` gives the legal actions."""
    return _unwrapped("cardlab/LostCities-v0", opponent=opponent, reward=reward, render_mode=render_mode, **rules)


def blackjack(render_mode: str | None = None, **rules: Any) -> BlackjackEnv:
    """Blackjack for Gymnasium. Action 0 stays and 1 hits."""
    return _unwrapped("cardlab/Blackjack-v0", render_mode=render_mode, **rules)


def casino(render_mode: str | None = None, **rules: Any) -> CasinoEnv:
    """Casino blackjack for Gymnasium: stay, hit, double, split and surrender are 0 to 4. See `action_masks()`."""
    return _unwrapped("cardlab/Casino-v0", render_mode=render_mode, **rules)


def _unwrapped(name: str, **options: Any) -> Any:
    return gymnasium.make(name, disable_env_checker=True, **options).unwrapped
