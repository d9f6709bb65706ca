// The symmetric observation, feature for feature as in games/lostcities/symmetric.py, which explains each.
//
// An encoding has two functions. `observe` gives a row of inputs for each colour. `choices` lists the first stage of a
// move: each has the network's `output` for it, and either the whole `move` or the `draws` that may follow.

import { COUNT, DECK, DISCARD, EXPEDITION, EXPEDITION_COST, HAND_SIZE, KINDS, NUMBERS, SCORE, TOP, TOTAL, WAGER, WAGER_BITS, makeMove, single, sum } from "./cards.js";
import { colours, openPiles, pileCard, playable, turnsLeft, unseen } from "./rules.js";

const [PILE, PILE_OF_PLAYED, DECK_AFTER, OUTPUTS] = [20, 21, 22, 24];

export const squash = (x) => (3 * x) / (3 + Math.abs(x));

/** The chance that an unseen card reaches the mover, that it reaches the opponent, and that the opponent holds it. */
export function shares(game) {
  const deck = game.deck.length;
  const held = HAND_SIZE - sum(game.known[1 - game.mover].map((cards) => COUNT[cards]));
  return [turnsLeft(game) - 1, held + Math.max((deck >> 1) - 1, 0), held].map((cards) => cards / (deck + held));
}

function describeNumbers(game, colour) {
  const [me, opponent] = [game.mover, 1 - game.mover];
  const [hand, hidden] = [game.hand[me][colour], unseen(game, colour)];
  const flags = (seat, cards) => NUMBERS.map((value) => (playable(game, seat, colour, cards) >> value) & 1);
  const known = flags(opponent, game.known[opponent][colour]);
  return [
    ...flags(me, hand),
    ...flags(opponent, hand),
    ...flags(me, hidden).map((flag) => flag * 0.5),
    ...flags(opponent, hidden).map((flag, i) => flag * 0.4 + known[i]),
    ...flags(me, pileCard(game, colour)),
  ];
}

function describeHand(game, colour) {
  const [hand, top, hidden] = [game.hand[game.mover][colour], pileCard(game, colour), unseen(game, colour)];
  const live = playable(game, game.mover, colour, hand);
  const skipped = playable(game, game.mover, colour, hidden + top) & (single(KINDS[live][0] ?? WAGER) - 1);
  return [
    (hand & WAGER_BITS) * 0.7,
    (hidden & WAGER_BITS) * 0.3,
    top & WAGER_BITS,
    COUNT[hand - live] * 0.7,
    COUNT[skipped] * 0.3,
    TOTAL[skipped] * 0.08,
    COUNT[game.piled[colour]] * 0.3,
  ];
}

function describeSide(game, seat, colour, hand, share) {
  const laid = game.laid[seat][colour];
  const [live, hoped, first, second, piled] = [hand, unseen(game, colour), pileCard(game, colour), pileCard(game, colour, 1), game.piled[colour]]
    .map((cards) => playable(game, seat, colour, cards));
  const stake = 1 + (laid & WAGER_BITS);
  const surplus = TOTAL[laid + live] + share * TOTAL[hoped] - EXPEDITION_COST;
  const features = [
    laid !== 0,
    TOP[laid] === WAGER,
    (laid & WAGER_BITS) * 0.7,
    TOP[laid] * 0.1,
    COUNT[laid] * 0.25,
    SCORE[laid] * 0.03,
    COUNT[live] * 0.5,
    SCORE[laid + live] * 0.03,
    surplus * 0.08,
    surplus * stake * 0.03,
    Math.max(0, COUNT[laid + live] + share * COUNT[hoped] - 5) * 0.5,
    (TOTAL[first] + 2 * COUNT[first]) * stake * 0.08,
    (TOTAL[second] + 2 * COUNT[second]) * stake * 0.08,
    TOTAL[piled] * 0.08,
  ];
  return { features, forecast: laid ? surplus * stake : Math.max(surplus, 0) };
}

function describeTable(game, forecast) {
  const [me, opponent, deck] = [game.mover, 1 - game.mover, game.deck.length];
  const toPlay = sum(colours(game).map((colour) => game.laid[me][colour] && COUNT[playable(game, me, colour, game.hand[me][colour])]));
  const [lead, roundsLeft] = [game.banked[me] - game.banked[opponent], game.rounds - game.round];
  return [
    deck * 0.03,
    Math.max(0, 20 - deck) * 0.07,
    Math.max(0, 8 - deck) * 0.2,
    deck === 1,
    deck === 2,
    deck === 3,
    (deck & 1) - 0.5,
    toPlay * 0.2,
    Math.max(0, toPlay - turnsLeft(game) + 3) * 0.3,
    sum(game.known[opponent].map((cards) => COUNT[cards])) * 0.3,
    game.suits - 5.5,
    Math.min(roundsLeft, 3) * 0.5,
    squash(lead * 0.01),
    squash((game.score[me] - game.score[opponent]) * 0.015),
    squash((lead + forecast) * 0.015),
    squash((lead + forecast) / (15 + deck + 40 * roundsLeft)),
  ];
}

export function observe(game) {
  const [me, opponent, [myShare, theirShare]] = [game.mover, 1 - game.mover, shares(game)];
  let forecast = 0;
  const rows = colours(game).map((colour) => {
    const mine = describeSide(game, me, colour, game.hand[me][colour], myShare);
    const theirs = describeSide(game, opponent, colour, game.known[opponent][colour], theirShare);
    forecast = forecast + mine.forecast - theirs.forecast;
    return [...describeNumbers(game, colour), ...describeHand(game, colour), ...mine.features, ...theirs.features];
  });
  const table = describeTable(game, forecast);
  return rows.map((row) => [...row, ...table]);
}

/** The draws after a card is placed: the deck's output, and `pileOutput(pile)` for each open pile. */
export function drawsAfter(game, [colour, value, place], deckOutput, pileOutput) {
  return [
    { output: deckOutput, move: makeMove(colour, value, place, DECK) },
    ...openPiles(game, colour, place).map((pile) => ({ output: pileOutput(pile), move: makeMove(colour, value, place, 1 + pile) })),
  ];
}

export function choices(game) {
  return colours(game).flatMap((colour) => [EXPEDITION, DISCARD].flatMap((place) => {
    const hand = game.hand[game.mover][colour];
    return KINDS[place === DISCARD ? hand : playable(game, game.mover, colour, hand)].map((value) => ({
      output: colour * OUTPUTS + place * 10 + Math.max(value - 1, 0),
      draws: drawsAfter(game, [colour, value, place], colour * OUTPUTS + DECK_AFTER + place,
        (pile) => pile * OUTPUTS + (pile === colour ? PILE_OF_PLAYED : PILE)),
    }));
  }));
}
