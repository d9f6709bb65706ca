// The rules, as in games/lostcities/engine.py. The same 64-bit number deals the same cards.

import { COUNT, DECK, DISCARD, EXPEDITION, FULL_SET, HAND_SIZE, KINDS, PLAYABLE, SCORE, TOP, VALUES, holds, makeMove, range, single, splitMove } from "./cards.js";

export const colours = (game) => range(game.suits);
export const turnsLeft = (game) => (game.deck.length + 1) >> 1;

/** The part of a set that could go on the seat's expedition. */
export const playable = (game, seat, colour, cards) => cards & PLAYABLE[game.laid[seat][colour]];

/** The card `depth` below a pile's top, as a set: empty if the pile is not that deep. */
export const pileCard = (game, colour, depth = 0) => (depth < game.pile[colour].length ? single(game.pile[colour].at(-1 - depth)) : 0);

/** The cards that, for all the mover knows, are in the deck or in the opponent's hand. */
export function unseen({ mover, laid, piled, hand, known }, colour) {
  return FULL_SET - laid[0][colour] - laid[1][colour] - piled[colour] - hand[mover][colour] - known[1 - mover][colour];
}

/** The piles that are open after a card of `colour` has gone to `place`. */
export const openPiles = (game, colour, place) => colours(game).filter((pile) => game.piled[pile] && !(place === DISCARD && pile === colour));

/** In the order of their numbers. */
export function legalMoves(game) {
  return colours(game).flatMap((colour) => KINDS[game.hand[game.mover][colour]].flatMap((value) =>
    (playable(game, game.mover, colour, single(value)) ? [EXPEDITION, DISCARD] : [DISCARD]).flatMap((place) =>
      [DECK, ...openPiles(game, colour, place).map((pile) => 1 + pile)].map((source) => makeMove(colour, value, place, source)))));
}

/** Whether two players could make such moves for ever. games/lostcities/loops.py gives the reasoning. */
export function mayLoop(game, move) {
  const { colour, value, place, source } = splitMove(move);
  const adds = (own, card) => game.laid[game.mover][own] !== 0 && playable(game, game.mover, own, card) !== 0;
  const rank = (own, card) => 1000 * adds(own, card) + 10 * TOP[card] + own;
  if (place !== DISCARD || source === DECK || !game.known[1 - game.mover].some(Boolean)) return false;
  return rank(source - 1, pileCard(game, source - 1)) < rank(colour, single(value));
}

/** A whole number below `bound`, from the game's SplitMix64 stream. */
function below(game, bound) {
  const wrap = (number) => BigInt.asUintN(64, number);
  let mixed = (game.stream = wrap(game.stream + 0x9e3779b97f4a7c15n));
  mixed = wrap((mixed ^ (mixed >> 30n)) * 0xbf58476d1ce4e5b9n);
  mixed = wrap((mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
  return Number((((mixed ^ (mixed >> 31n)) >> 32n) * BigInt(bound)) >> 32n);
}

function drawFromDeck(game, seat) {
  const [colour, value] = game.deck.pop();
  game.hand[seat][colour] += single(value);
}

/** Shuffle all the cards that the mover cannot see, then fill up the opponent's hand from them. */
export function dealUnseen(game) {
  const [opponent, deck] = [1 - game.mover, (game.deck = [])];
  let missing = HAND_SIZE;
  for (const colour of colours(game)) {
    for (const value of VALUES[unseen(game, colour)]) {
      const slot = below(game, deck.length + 1); // Fisher-Yates, inside out
      deck.push(deck[slot]);
      deck[slot] = [colour, value];
    }
    game.hand[opponent][colour] = game.known[opponent][colour];
    missing -= COUNT[game.known[opponent][colour]];
  }
  for (; missing > 0; missing--) drawFromDeck(game, opponent);
}

export function emptyTable(suits) {
  const sets = () => Array(suits).fill(0);
  return { hand: [sets(), sets()], known: [sets(), sets()], laid: [sets(), sets()], piled: sets(), pile: range(suits).map(() => []) };
}

function startRound(game, starter) {
  Object.assign(game, emptyTable(game.suits), { round: game.round + 1, roundTurns: 0, starter, mover: starter });
  dealUnseen(game);
  for (let card = 0; card < HAND_SIZE; card++) drawFromDeck(game, starter);
}

function endRound(game) {
  const lead = game.score[0] - game.score[1];
  game.done = game.round === game.rounds;
  if (game.done) return;
  game.banked = [...game.score];
  startRound(game, lead === 0 ? 1 - game.starter : Number(lead < 0));
}

/** `deal` is a BigInt. */
export function newGame({ suits, rounds, turn_limit: turnLimit }, deal) {
  const game = { suits, rounds, turnLimit, stream: deal, round: 0, done: false, score: [0, 0], banked: [0, 0] };
  startRound(game, 0);
  return game;
}

/** The game after a legal move. `before` stays as it is. */
export function after(before, move) {
  const rows = (field) => before[field].map((row) => [...row]);
  const game = {
    ...before, hand: rows("hand"), known: rows("known"), laid: rows("laid"), pile: rows("pile"),
    piled: [...before.piled], deck: [...before.deck], score: [...before.score],
  };
  const { colour, value, place, source } = splitMove(move);
  const [me, card] = [game.mover, single(value)];

  game.hand[me][colour] -= card;
  if (holds(game.known[me][colour], value)) game.known[me][colour] -= card;
  if (place === EXPEDITION) {
    game.laid[me][colour] += card;
    game.score[me] += SCORE[game.laid[me][colour]] - SCORE[before.laid[me][colour]];
  } else {
    game.pile[colour].push(value);
    game.piled[colour] += card;
  }

  if (source === DECK) drawFromDeck(game, me);
  else {
    const taken = single(game.pile[source - 1].pop());
    game.piled[source - 1] -= taken;
    game.hand[me][source - 1] += taken;
    game.known[me][source - 1] += taken;
  }

  game.mover = 1 - me;
  game.roundTurns += 1;
  const stalled = game.deck.length > 0 && game.roundTurns >= game.turnLimit;
  if (stalled) game.score = [...game.banked];
  if (stalled || !game.deck.length) endRound(game);
  return game;
}
