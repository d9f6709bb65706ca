"""The cards of a position in the bot protocol."""

from collections.abc import Collection, Mapping
from typing import Any

from cardlab.core.errors import CardlabError, shown, suggest
from cardlab.games.blackjack import hands

_CARDS = {name: card for card, name in enumerate(hands.CARD_NAMES)} | dict.fromkeys("TJQK", hands.TEN)


def read_cards(position: Mapping[str, Any], other_fields: Collection[str] = ()) -> tuple[int, int]:
    """The player's hand and the dealer's open card."""
    fields = ("id", "game", "hand", "dealer", *other_fields)
    for field in position:
        if field not in fields:
            raise CardlabError(f"unknown field {shown(field)}; {suggest(field, fields)}")
    cards = position.get("hand")
    if not isinstance(cards, list | tuple) or len(cards) < 2:
        raise CardlabError(f"hand must be a list of two or more cards, not {shown(cards)}")
    hand = hands.EMPTY
    for card in cards:
        hand = hands.NEXT[hand, _read_card(card, "hand")]
        if hand == hands.BUST:
            raise CardlabError(f"hand: {shown(cards)} is over 21, so there is no move to make")
    if "dealer" not in position:
        raise CardlabError("dealer is missing: give the dealer's open card")
    return hand, _read_card(position["dealer"], "dealer")


def write_cards(state: Any) -> dict[str, Any]:
    return {"hand": hands.cards_in(state["hand"]), "dealer": hands.CARD_NAMES[state["dealer"]]}


def _read_card(card: object, field: str) -> int:
    name = str(card) if type(card) in (str, int) else None
    if name not in _CARDS:
        raise CardlabError(f"{field}: {shown(card)} is not a card; write A, 2 to 10, J, Q or K")
    return _CARDS[name]
