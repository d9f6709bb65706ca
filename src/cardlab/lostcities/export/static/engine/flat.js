// The flat observations, as in games/lostcities/flat.py. `depths` is how many cards of each pile they show.

import { HAND_SIZE, NUMBERS, SUIT_SIZE, WAGER, WAGER_BITS, range, splitMove } from "./cards.js";
import { colours, legalMoves, pileCard } from "./rules.js";
import * as symmetric from "./symmetric.js";

const marks = (cards) => [...range(3).map((wager) => wager < (cards & WAGER_BITS)), ...NUMBERS.map((value) => (cards >> value) & 1)];
const deckLeft = (game) => game.deck.length / (game.suits * SUIT_SIZE - 2 * HAND_SIZE);

/** A colour's pile, its part of the hand, and both expeditions. */
function parts(game, colour, depths) {
  const sets = [game.hand[game.mover], game.laid[game.mover], game.laid[1 - game.mover]];
  return [range(depths).flatMap((depth) => marks(pileCard(game, colour, depth))), ...sets.map((own) => marks(own[colour]))];
}

/** In one row, with an output for each whole move. */
export const flat = (depths) => ({
  observe(game) {
    const byColour = colours(game).map((colour) => parts(game, colour, depths));
    return [[deckLeft(game), ...range(4).flatMap((part) => byColour.flatMap((own) => own[part]))]];
  },
  choices: (game) => legalMoves(game).map((move) => {
    const { colour, value, place, source } = splitMove(move);
    return { output: ((colour * SUIT_SIZE + (value === WAGER ? 0 : value + 1)) * 2 + place) * (1 + game.suits) + source, move };
  }),
});

/** The same inputs in a row for each colour, for a network that shares its weights between them. */
export const byColour = (depths) => ({
  observe: (game) => colours(game).map((colour) => [deckLeft(game), ...parts(game, colour, depths).flat()]),
  choices: symmetric.choices,
});
