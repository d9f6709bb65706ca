"""A Lost Cities position as people type it, turned into the bot protocol's."""

from typing import Any

from cardlab.core.errors import CardlabError, shown
from cardlab.core.text import tidy
from cardlab.games.lostcities import LostCities
from cardlab.games.lostcities.positions import CARD_FIELDS
from cardlab.lostcities.records.follow import THEIR_TURN
from cardlab.lostcities.records.spelling import read_cards
from cardlab.lostcities.records.turns import ME, read_mover, read_turn
from cardlab.positions.typed import IDEA, whole_number

NUMBER_FIELDS = ("suits", "rounds", "round", "lead")


def read_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Besides the protocol's fields, `deck` and `mover` are checks, and `move` is the player's own idea."""
    position = {key: whole_number(value) if key in NUMBER_FIELDS else value for key, value in fields.items()}
    position |= {key: read_cards(value, key) for key, value in fields.items() if key in CARD_FIELDS}
    if read_mover(position.pop("mover", "I")) != ME:
        raise CardlabError(THEIR_TURN)
    deck, move = position.pop("deck", None), position.pop("move", None)
    if deck is not None:
        check_deck(deck, int(LostCities.read_position(position)[1]["deck_size"][0]), "card")
    return position if move is None else position | {IDEA: read_idea(move)}


def check_deck(typed: Any, size: int, unit: str) -> None:
    """`unit` is what the player may have left out."""
    counted = whole_number(tidy(str(typed)).lower().removesuffix("cards").removesuffix("card"))
    if type(counted) is not int or counted < 0:
        raise CardlabError(f"deck must be the number of cards left in it, not {shown(typed)}")
    if gap := abs(size - counted):
        amount = f"a {unit} is" if gap == 1 else f"{gap} {unit}s are"
        fault = "missing" if counted < size else "listed too many, or suits is wrong"
        raise CardlabError(f"deck is given as {counted}, but what is written leaves {size} in it: {amount} {fault}")


def read_idea(move: Any) -> dict[str, str]:
    """A move in words, or in the protocol's fields. It draws from the deck unless it says otherwise."""
    if isinstance(move, dict):
        fields = {key.lower(): str(value) for key, value in move.items()}
        if not {"card", "to"} <= fields.keys() <= {"card", "to", "draw"}:
            raise CardlabError(f"move needs card, to and draw, not {shown(move)}")
        parts = [fields["card"], fields["to"], fields.get("draw", "deck")]
    else:
        move = ", ".join(map(str, move)) if isinstance(move, list) else str(move)
        parts = move.split()
    if len(parts) == 3 and parts[1].lower() in ("expedition", "discard", "play") and parts[0].lower() != "i":
        move = f"{parts[1].lower().replace('expedition', 'play')} {parts[0]}, take {parts[2]}"
    try:
        words = tidy(str(move))
        return read_turn(words[2:] if words.lower().startswith("i ") else words).move()
    except CardlabError as error:
        raise CardlabError(f"move: {error}") from None
