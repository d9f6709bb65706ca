"""The casino's rules in plain Python, to check the engine and the solver against. A card is its points, an ace 1."""

from collections.abc import Callable
from dataclasses import dataclass

from cardlab.games.casino import Rules


def total(cards):
    """The hand's total, and whether an ace counts 11."""
    soft = 1 in cards and sum(cards) <= 11
    return sum(cards) + 10 * soft, soft


def natural(cards):
    return sorted(cards) == [1, 10]


@dataclass
class Hand:
    cards: list[int]
    bet: int = 1
    surrendered: bool = False


class Round:
    """`mine` and `theirs` give the next card for the player and for the dealer, who plays last."""

    def __init__(self, rules: Rules, mine: Callable[[], int], theirs: Callable[[], int]):
        self.rules, self.mine, self.theirs = rules, mine, theirs
        self.hands, self.dealer = [Hand([mine(), mine()])], [theirs(), theirs()]
        self.current, self.result = 0, None
        self.settled = natural(self.cards) or natural(self.dealer)

    @property
    def cards(self):
        return self.hands[self.current].cards

    def legal(self):
        if self.settled:
            return ["stay"]
        two, alone = len(self.cards) == 2, len(self.hands) == 1
        allowed = {
            "stay": True,
            "hit": True,
            "double": two and (alone or self.rules.double_after_split),
            "split": two and self.cards[0] == self.cards[1] and len(self.hands) < self.rules.max_hands,
            "surrender": two and alone and self.rules.surrender,
        }
        return [move for move in allowed if allowed[move]]

    def play(self, move):
        assert move in self.legal()
        hand = self.hands[self.current]
        if move == "split":
            self.hands.insert(self.current + 1, Hand([hand.cards.pop()]))
        if move in ("hit", "double", "split"):
            hand.cards.append(self.mine())
        hand.bet, hand.surrendered = 2 if move == "double" else 1, move == "surrender"
        split_ace = move == "split" and hand.cards[0] == 1
        if move in ("stay", "double", "surrender") or split_ace or total(hand.cards)[0] > 21:
            self._next_hand()
        if split_ace:
            self._next_hand()

    def _next_hand(self):
        if self.current + 1 < len(self.hands):
            self.current += 1
            self.cards.append(self.mine())
        elif self.settled:
            self.result = (self.rules.blackjack_pays if natural(self.cards) else -1) * (
                natural(self.cards) != natural(self.dealer)
            )
        else:
            while total(self.dealer)[0] < 17 or (total(self.dealer) == (17, True) and self.rules.hits_soft_17):
                self.dealer.append(self.theirs())
            self.result = sum(self._won(hand) for hand in self.hands)

    def _won(self, hand):
        mine, theirs = total(hand.cards)[0], total(self.dealer)[0]
        if hand.surrendered:
            return -0.5
        if mine > 21 or mine < theirs <= 21:
            return -hand.bet
        return 0 if mine == theirs else hand.bet
