"""The games as PettingZoo and Gymnasium environments, over the engines that cardlab trains on.

Keyword arguments beyond those named are the game's rule options, such as `suits=6` or `decks=2`.
"""

from typing import Any

import gymnasium
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from cardlab import games
from cardlab.blackjack.env import BlackjackEnv
from cardlab.casino.env import CasinoEnv
from cardlab.core import user_code
from cardlab.envs.any_game import TwoSeatEnv
from cardlab.games import contract
from cardlab.lostcities.envs.aec import LostCitiesAEC
from cardlab.lostcities.envs.gym import LostCitiesEnv
from cardlab.lostcities.envs.table import decode_action, encode_position

__all__ = ["blackjack", "casino", "decode_action", "encode_position", "lostcities", "lostcities_gym", "make"]

gymnasium.register("cardlab/Blackjack-v0", "cardlab.blackjack.env:BlackjackEnv")
gymnasium.register("cardlab/Casino-v0", "cardlab.casino.env:CasinoEnv")
gymnasium.register("cardlab/LostCities-v0", "cardlab.lostcities.envs.gym:LostCitiesEnv")
gymnasium.register("cardlab/OneSeat-v0", "cardlab.envs.any_game:OneSeatEnv")


def make(
    game: str | type[games.Game], render_mode: str | None = None, *, config_dir: user_code.Folder = None, **rules: Any
) -> Any:
    """Any game, by its name or its class: a Gymnasium environment for one seat, and a PettingZoo one for two."""
    user_code.load(config_dir)
    if game in tuple(ready := {"blackjack": blackjack, "casino": casino, "lostcities": lostcities}):
        return ready[str(game)](render_mode=render_mode, **rules)  # type: ignore[operator]
    kind = game if isinstance(game, type) and issubclass(game, games.Game) else games.find(game)
    contract.check(played := kind.from_options(rules, ""))
    if played.seats == 1:
        return _unwrapped("cardlab/OneSeat-v0", game=played, render_mode=render_mode)
    return OrderEnforcingWrapper(TwoSeatEnv(played, render_mode))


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
