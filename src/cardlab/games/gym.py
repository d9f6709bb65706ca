"""What the games' Gymnasium environments share."""

from typing import Any

import gymnasium
import numpy as np

METADATA = {"render_modes": ["ansi"], "render_fps": 1}
Step = tuple[Any, float, bool, bool, dict[str, Any]]


def require_unfinished(state: np.ndarray) -> None:
    if state["done"][0]:
        raise gymnasium.error.ResetNeeded("no game is in progress; call reset()")
