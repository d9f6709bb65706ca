"""Following a game that is played elsewhere, from what one seat sees.

The engine needs every card somewhere, so the hidden ones lie where chance puts them. Just before a
turn shows one, it is slipped into the hand or onto the deck, and afterwards the rest are dealt again.
"""

from typing import Any

import numpy as np

from cardlab.core.errors import CardlabError
from cardlab.games.base import States
from cardlab.games.lostcities import LostCities, engine, positions
from cardlab.games.lostcities.cards import COLOURS, COUNT, HAND_SIZE, WAGER, holds, make_card, single
from cardlab.games.lostcities.notation import LETTERS, card_names, read_card
from cardlab.lostcities.records.record import Remark, deal_hidden, seen_from
from cardlab.lostcities.records.turns import ME, THEM, Turn

THEIR_TURN = "it is their turn: write it down, then ask again"


class FollowedGame:
    """A `Record` that grows turn by turn, and refuses what cannot have happened."""

    seat = ME

    def __init__(self, game: LostCities) -> None:
        self.game = game
        self.level: str | None = None
        self.moves: list[int] = []
        self.notes: list[str] = []  # what is possible, but against the rules of a match
        self.remarks: list[Remark] = []
        self._mover_is_named = False
        self._past: list[States] = []
        self.now = game.new(np.zeros(1, np.uint64))
        self.now["hand"] = 0

    def replay(self) -> States:
        return np.concatenate([*self._past, self.now], dtype=engine.STATE)

    @property
    def dealt(self) -> bool:
        """Whether the player's hand for this round is known."""
        return bool(self.now["hand"][0, ME].any())

    def position(self) -> dict[str, Any]:
        """What the player knows when it is their turn."""
        self._check_in_play()
        if self.now["mover"][0] != ME:
            raise CardlabError(THEIR_TURN)
        return positions.write_position(self.now[0])

    def deal(self, fields: dict[str, Any]) -> None:
        """Begin a round with `hand`. The first may be under way, with a position's other fields."""
        now, rules = self.now[0], self.game.rules
        if now["done"]:
            raise CardlabError(f"the game is over after round {now['round']}; for a longer match, raise rounds")
        if self.dealt:
            raise CardlabError(
                f"a new hand starts the next round, but round {now['round']} still has {now['deck_size']} "
                "in the deck; is a turn missing?"
            )
        typed = positions.lay_out(fields | {"suits": rules.suits, "rounds": rules.rounds}, rules.turn_limit)
        if self.moves:
            self.now["hand"] = typed["hand"]
            deal_hidden(self.now, ME)
        else:
            self.now = typed

    def name_mover(self, seat: int) -> None:
        """Say who moves next. Before a round's first turn that may be either seat, and later it is a check."""
        self._give_turn(self.now[0], seat, "move")
        self._mover_is_named = True

    def add(self, seat: int, turn: Turn) -> None:
        self._check_in_play()
        if turn.draw is None:
            raise CardlabError(f"the draw after {turn.card} is missing: add draw for the deck, or take and a pile")
        before = self.now.copy()
        self._give_turn(before[0], seat, f"place {turn.card}")
        for card in filter(None, (turn.card, turn.drawn, None if turn.draw == "deck" else turn.draw)):
            if LETTERS.index(card[0]) >= self.game.rules.suits:
                raise CardlabError(f"{card} is purple, which needs suits: 6")
        self._find_placed(before, turn.card)
        move = self.game.read_move(before[0], turn.move())
        self._find_drawn(before, turn)
        after = before.copy()
        self.game.step(after, np.array([move], np.int32))
        if after["round"][0] == before["round"][0]:
            deal_hidden(after, ME)
        else:
            after["hand"] = 0
        self._past.append(before)
        self.moves.append(move)
        self.now, self._mover_is_named = after, False

    def _check_in_play(self) -> None:
        now = self.now[0]
        if now["done"]:
            raise CardlabError(f"the game ended with turn {len(self.moves)}; it can be reviewed, but not played on")
        if not self.dealt:
            ended = f"round {now['round'] - 1} ended with turn {len(self.moves)}, so " if self.moves else ""
            raise CardlabError(f"{ended}a line such as `hand: Gx G5 G9 R7 R8 B3 Y10 W2` must come first")

    def _give_turn(self, state: Any, seat: int, action: str) -> None:
        if state["round_turns"] == 0 and not self._mover_is_named:
            if self.moves and state["mover"] != seat:
                due = "you" if seat == THEM else "they"
                self.notes.append(f"By the rules {due} start round {state['round']}; it is read as written.")
            state["mover"] = state["starter"] = seat
        elif state["mover"] != seat:
            twice, other = ("you", "their") if seat == ME else ("they", "your")
            raise CardlabError(f"{twice} cannot {action} now: it is {other} turn; is a line missing?")

    def _find_placed(self, before: States, card: str) -> None:
        state, (colour, value) = before[0], read_card(card, "card")
        if state["mover"] == ME:
            if not holds(state["hand"][ME, colour], value):
                raise CardlabError(f"{card} is not in your hand, which is {' '.join(card_names(state['hand'][ME]))}")
        elif not holds(state["known"][THEM, colour], value):
            _check_unseen(before, card, "they cannot hold")
            if COUNT[state["known"][THEM]].sum() == HAND_SIZE:
                raise CardlabError(
                    f"they cannot hold {card}: their hand is {' '.join(card_names(state['known'][THEM]))}"
                )
            state["hand"][THEM, colour] = state["known"][THEM, colour] + single(value)

    def _find_drawn(self, before: States, turn: Turn) -> None:
        state = before[0]
        tops = [pile[-1] for pile in positions.piles(state) if pile]
        if turn.draw != "deck":
            top = next(card for card in tops if card[0] == turn.draw)
            if turn.drawn not in (None, top):
                colour = COLOURS[LETTERS.index(top[0])]
                raise CardlabError(f"{turn.drawn} cannot be taken: the top of the {colour} pile is {top}")
        elif turn.drawn:
            hint = f"; for the pile, write take {turn.drawn}" if turn.drawn in tops else ""
            if state["mover"] == THEM:
                raise CardlabError(f"you do not see what they draw from the deck, so leave out {turn.drawn}{hint}")
            _check_unseen(before, turn.drawn, "the deck cannot hold", hint)
            state["deck"][state["deck_size"] - 1] = make_card(*read_card(turn.drawn, "draw"))
        elif state["mover"] == ME and state["deck_size"] > 1:
            raise CardlabError(f"name the card that you drew after {turn.card}, as in draw Y4")


def _check_unseen(before: States, card: str, claim: str, hint: str = "") -> None:
    state, (colour, value) = seen_from(before, ME)[0], read_card(card, "card")
    if not holds(engine.unseen(state, colour), value):
        places = {
            "in your hand": state["hand"][ME],
            "in their hand": state["known"][THEM],
            "on your expedition": state["laid"][ME],
            "on their expedition": state["laid"][THEM],
            "in the discard pile": state["piled"],
        }
        where = " and ".join(place for place, sets in places.items() if holds(sets[colour], value))
        raise CardlabError(f"{claim} {card}: {'all three are' if value == WAGER else 'it is'} {where}{hint}")
