"""What the built-in networks and a user's own have in common."""

from typing import NamedTuple

# The critic's outputs, for the mover: the training reward to come, the change in the margin to
# come, and the game's result. The last two are forecasts for search, and are trained on request.
RETURN, MARGIN, RESULT, HEADS = 0, 1, 2, 3


class Design(NamedTuple):
    """What it takes to build a network of the user's own again."""

    name: str
    width: int
    layers: int
