// Cards, moves and positions of the bot protocol, as in games/lostcities/notation.py and positions.py.

import { DECK, EXPEDITION, HAND_SIZE, SCORE, SUIT_SIZE, TOP, VALUES, WAGER, single, splitMove, sum } from "./cards.js";
import { dealUnseen, emptyTable } from "./rules.js";

const LETTERS = "YWBGRP";
const CARD_FIELDS = ["hand", "mine", "theirs", "discards", "opponent_known"];
const FIELDS = ["id", "game", "probabilities", "suits", "rounds", "round", "lead", ...CARD_FIELDS];
const COLOUR_MARGIN = 166; // the most that one colour gives in a round

export const cardName = (colour, value) => LETTERS[colour] + (value === WAGER ? "x" : value);
export const cardNames = (sets) => sets.flatMap((cards, colour) => VALUES[cards].map((value) => cardName(colour, value)));
export const piles = (game) => game.pile.map((values, colour) => values.map((value) => cardName(colour, value)));

export function writeMove(move) {
  const { colour, value, place, source } = splitMove(move);
  return { card: cardName(colour, value), to: place === EXPEDITION ? "expedition" : "discard", draw: source === DECK ? "deck" : LETTERS[source - 1] };
}

export function writePosition(game) {
  const { suits, rounds, round, mover: me } = game;
  return {
    game: "lostcities", suits, rounds, round,
    hand: cardNames(game.hand[me]),
    mine: cardNames(game.laid[me]),
    theirs: cardNames(game.laid[1 - me]),
    discards: piles(game).flat(),
    opponent_known: cardNames(game.known[1 - me]),
    lead: game.banked[me] - game.banked[1 - me],
  };
}

const shown = (value) => String(JSON.stringify(value)).slice(0, 30);

function refuse(message) {
  throw new Error(message);
}

function wholeNumber(position, field, usual, low, high) {
  const { [field]: value = usual } = position;
  return Number.isInteger(value) && low <= value && value <= high ? value : refuse(`${field} must be a whole number from ${low} to ${high}, not ${shown(value)}`);
}

function readCards(position, field, suits) {
  const { [field]: names = [] } = position;
  if (!Array.isArray(names)) refuse(`${field} must be a list of cards, not ${shown(names)}`);
  return names.map((name) => {
    if (typeof name !== "string" || !/^[YWBGRP](x|[2-9]|10)$/.test(name)) {
      refuse(`${field}: ${shown(name)} is not a card; write a colour letter (${[...LETTERS].join(" ")}), then 2 to 10 or x`);
    }
    if (LETTERS.indexOf(name[0]) >= suits) refuse(`${field}: ${name} is purple, which needs suits: 6`);
    return { field, name, colour: LETTERS.indexOf(name[0]), value: Number(name.slice(1)) || WAGER };
  });
}

function checkCounts(cards, suits) {
  const all = Object.values(cards).flat();
  for (const { name, value } of all) {
    const [fields, most] = [all.filter((card) => card.name === name).map((card) => card.field), value === WAGER ? 3 : 1];
    if (fields.length > most) refuse(`${name} appears ${fields.length} times, in ${[...new Set(fields)].join(" and ")}; the game has ${most}`);
  }
  if (cards.hand.length !== HAND_SIZE) refuse(`hand must hold ${HAND_SIZE} cards, not ${cards.hand.length}`);
  if (cards.opponent_known.length > HAND_SIZE) refuse(`opponent_known lists ${cards.opponent_known.length} cards; a hand holds ${HAND_SIZE}`);
  const onTable = cards.mine.length + cards.theirs.length + cards.discards.length;
  if (onTable >= suits * SUIT_SIZE - 2 * HAND_SIZE) refuse(`mine, theirs and discards hold ${onTable} cards, which leaves no deck: the round is over`);
}

/** Refuse a lead, or known cards, that no earlier play can have given. */
function checkPast({ suits, round, banked: [lead] }, cards) {
  const most = COLOUR_MARGIN * suits * (round - 1);
  if (lead && round === 1) refuse(`lead is ${lead}, but it counts only earlier rounds, and round 1 has none; make it 0, or give a later round`);
  if (Math.abs(lead) > most) refuse(`lead is ${lead}, but the earlier rounds cannot have given more than ${most} points`);
  if (cards.opponent_known.length && !cards.theirs.length && !cards.discards.length) {
    refuse("opponent_known lists cards that they took from a pile, but no turn can have been played: the piles and their expeditions are empty");
  }
}

/** A game with seat 0 to move and its hidden cards dealt arbitrarily, or an error that names the cause. */
export function readPosition(position) {
  if (position?.constructor !== Object) refuse(`a position must be an object with game and hand, not ${shown(position)}`);
  if (position.game !== "lostcities") refuse("game" in position ? `game: this agent plays lostcities, not ${shown(position.game)}` : "game is missing: give lostcities");
  if (![undefined, true, false].includes(position.probabilities)) refuse(`probabilities must be true or false, not ${shown(position.probabilities)}`);
  for (const field of Object.keys(position)) if (!FIELDS.includes(field)) refuse(`unknown field ${shown(field)}; choose from ${FIELDS.join(", ")}`);
  const [suits, rounds] = [wholeNumber(position, "suits", 5, 5, 6), wholeNumber(position, "rounds", 1, 1, 9)];
  const [round, lead] = [wholeNumber(position, "round", 1, 1, rounds), wholeNumber(position, "lead", 0, -10_000, 10_000)];
  const game = { ...emptyTable(suits), suits, rounds, round, mover: 0, banked: [lead, 0], stream: 0n };

  const cards = Object.fromEntries(CARD_FIELDS.map((field) => [field, readCards(position, field, suits)]));
  checkCounts(cards, suits);
  const places = { hand: game.hand[0], mine: game.laid[0], theirs: game.laid[1], discards: game.piled, opponent_known: game.known[1] };
  for (const { field, name, colour, value } of Object.values(cards).flat()) {
    const top = TOP[places[field][colour]];
    if (["mine", "theirs"].includes(field) && value < top) refuse(`${field}: ${name} cannot follow ${cardName(colour, top)}; expeditions ascend`);
    if (field === "discards") game.pile[colour].push(value);
    places[field][colour] += single(value);
  }
  checkPast(game, cards);
  game.score = game.laid.map((sets, seat) => game.banked[seat] + sum(sets.map((set) => SCORE[set])));
  dealUnseen(game);
  return game;
}
