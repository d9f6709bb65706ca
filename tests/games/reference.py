"""Both games written plainly, with lists of named cards. The engines are checked against these."""

from collections import Counter


def number(card):
    return 0 if card[1] == "x" else int(card[1:])


def expedition_score(cards):
    if not cards:
        return 0
    numbers = [number(card) for card in cards]
    return (sum(numbers) - 20) * (1 + numbers.count(0)) + (20 if len(cards) >= 8 else 0)


class LostCitiesRound:
    def __init__(self, colours, hands, deck, mover, turn_limit):
        self.hands, self.deck, self.mover, self.turn_limit = hands, deck, mover, turn_limit
        self.expeditions = [{colour: [] for colour in colours} for _ in range(2)]
        self.piles = {colour: [] for colour in colours}
        self.known = [[], []]
        self.turns = 0

    def legal(self):
        moves = set()
        for card in self.hands[self.mover]:
            expedition = self.expeditions[self.mover][card[0]]
            fits = not expedition or number(card) >= number(expedition[-1])
            for to in ("expedition", "discard") if fits else ("discard",):
                piles = [c for c, pile in self.piles.items() if pile and not (to == "discard" and c == card[0])]
                moves |= {(card, to, draw) for draw in ("deck", *piles)}
        return moves

    def play(self, card, to, draw):
        hand, known = self.hands[self.mover], self.known[self.mover]
        hand.remove(card)
        if card in known:
            known.remove(card)
        (self.piles if to == "discard" else self.expeditions[self.mover])[card[0]].append(card)
        hand.append(self.deck.pop() if draw == "deck" else self.piles[draw].pop())
        if draw != "deck":
            known.append(hand[-1])
        self.mover, self.turns = 1 - self.mover, self.turns + 1

    @property
    def stalled(self):
        return bool(self.deck) and self.turns >= self.turn_limit

    @property
    def over(self):
        return not self.deck or self.stalled

    def scores(self):
        return [0 if self.stalled else sum(map(expedition_score, side.values())) for side in self.expeditions]

    def seen(self):
        def flat(by_colour):
            return [card for cards in by_colour.values() for card in cards]

        me = self.mover
        return {
            "hand": Counter(self.hands[me]),
            "mine": flat(self.expeditions[me]),
            "theirs": flat(self.expeditions[1 - me]),
            "discards": flat(self.piles),
            "opponent_known": Counter(self.known[1 - me]),
        }


def blackjack_total(cards):
    """The total, and whether an ace counts 11 in it."""
    total = sum(1 if card == "A" else int(card) for card in cards)
    return (total + 10, True) if "A" in cards and total <= 11 else (total, False)


def dealer_draws(cards, rules):
    total, soft = blackjack_total(cards)
    return total < rules.dealer_stands or (rules.hits_soft_17 and soft and total == 17)


def blackjack_payoff(player, dealer, rules):
    mine, theirs = blackjack_total(player)[0], blackjack_total(dealer)[0]
    natural, their_natural = mine == 21 and len(player) == 2, theirs == 21 and len(dealer) == 2
    if mine > 21:
        return -1
    if rules.natural == "wins" and natural and not their_natural:
        return 1
    if theirs > 21 or mine > theirs:
        return 1.5 if natural and rules.natural == "pays" else 1
    return 0 if mine == theirs else -1
