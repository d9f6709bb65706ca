// A game as its saved file holds it, and what its player has seen of it: the views of web/view.py, and the log.

import { DECK, SCORE, splitMove } from "../engine/cards.js";
import { cardName, cardNames, piles, writeMove, writePosition } from "../engine/positions.js";
import { after, colours, legalMoves, newGame, unseen } from "../engine/rules.js";
import { knownLevel } from "./agent.js";

export const FORMAT = { format: "cardlab game", version: 1, game: "lostcities" };
export const TURN_LIMIT = 200;

export const moveText = ({ card, to, draw }) => `${card} ${to} ${draw}`;

const between = (value, low, high) => Number.isInteger(value) && low <= value && value <= high;

function isSavedGame(content) {
  const { suits, rounds, turn_limit: limit } = content?.rules ?? {};
  return Object.entries(FORMAT).every(([key, value]) => content?.[key] === value)
    && between(suits, 5, 6) && between(rounds, 1, 9) && between(limit, 1, TURN_LIMIT) && between(content.seat, 0, 1)
    && typeof content.level === "string" && typeof content.deal === "string" && /^[0-9a-f]{16}$/.test(content.deal) && Array.isArray(content.moves);
}

export class Record {
  moves = [];

  /** Replays `content`, and throws an error unless it is a saved game whose every move is legal. */
  constructor(content) {
    if (!isSavedGame(content)) throw new Error("this is not a saved game that the page can read");
    const { rules: { suits, rounds, turn_limit }, deal, seat } = content;
    Object.assign(this, { rules: { suits, rounds, turn_limit }, deal, seat, level: knownLevel(content.level) });
    this.states = [newGame(this.rules, BigInt(`0x${deal}`))];
    content.moves.forEach((text) => this.make(text));
  }

  get now() { return this.states.at(-1); }
  get myTurn() { return !this.now.done && this.now.mover === this.seat; }
  get texts() { return this.moves.map((move) => moveText(writeMove(move))); }
  get content() { return { ...FORMAT, rules: this.rules, deal: this.deal, seat: this.seat, level: this.level, moves: this.texts }; }
  get at() { return this.moves.join("."); }
  get score() { return this.#mineFirst(this.now.score); }

  /** The turn of the player's last move, or -1. */
  get myLast() { return this.states.slice(0, -1).findLastIndex((state) => state.mover === this.seat); }

  make(text) {
    const move = this.now.done ? undefined : legalMoves(this.now).find((legal) => moveText(writeMove(legal)) === text);
    if (move === undefined) throw new Error(`move ${this.moves.length + 1} is against the rules`);
    this.states.push(after(this.now, move));
    this.moves.push(move);
  }

  /** The table after so many turns. */
  step(turn) {
    const state = this.states[turn];
    const [seen, mine] = [{ ...state, mover: this.seat }, state.mover === this.seat];
    return {
      ...writePosition(seen),
      turn,
      mover: mine ? "I" : "they",
      my_turn: mine && !state.done,
      done: state.done,
      deck: state.deck.length,
      piles: piles(state),
      unseen: cardNames(colours(state).map((colour) => unseen(seen, colour))),
      expedition_scores: this.#expeditionScores(state),
      score: this.#mineFirst(state.score),
      legal: mine && !state.done ? legalMoves(state).map(writeMove) : [],
      recent: this.#lastTwo(turn),
    };
  }

  view() {
    const ends = [...this.moves.keys()].filter((turn) => this.#opensRound(turn + 1) || this.states[turn + 1].done);
    return {
      ...this.step(this.moves.length),
      level: this.level,
      can_undo: this.myLast >= 0,
      at: this.at,
      followed: false,
      finished_rounds: ends.map((turn) => this.#finishedRound(turn)),
    };
  }

  log() {
    const { suits, rounds, turn_limit: limit } = this.rules;
    const lines = [`suits: ${suits}`, `rounds: ${rounds}`, `level: ${this.level}`, ...(limit === TURN_LIMIT ? [] : [`turn_limit: ${limit}`])];
    this.states.forEach((state, turn) => {
      if (this.#opensRound(turn)) lines.push(`hand: ${cardNames(state.hand[this.seat]).join(" ")}`);
      if (turn === this.moves.length) return;
      const { mine, card, to, draw, drawn } = this.#seenTurn(turn);
      lines.push(`${mine ? "I" : "they"} ${to === "expedition" ? "play" : "discard"} ${card}, ${draw === "deck" ? "draw" : "take"} ${drawn ?? ""}`.trim());
    });
    if (!this.moves.length && !this.myTurn) lines.push("mover: they");
    return `${lines.join("\n")}\n`;
  }

  #mineFirst(pair) { return [pair[this.seat], pair[1 - this.seat]]; }
  #expeditionScores(state) { return this.#mineFirst(state.laid).map((sets) => sets.map((cards) => SCORE[cards])); }
  #opensRound(turn) { return this.states[turn].round !== this.states[turn - 1]?.round; }
  #lastTwo(turn) { return [turn - 2, turn - 1].filter((before) => before >= 0).map((before) => this.#seenTurn(before)); }

  /** `drawn` is null where the player did not see the card, or it ended the round. */
  #seenTurn(turn) {
    const [state, move] = [this.states[turn], this.moves[turn]];
    const [mine, { source }] = [state.mover === this.seat, splitMove(move)];
    const card = source === DECK ? mine && state.deck.length > 1 && state.deck.at(-1) : [source - 1, state.pile[source - 1].at(-1)];
    return { mine, round: state.round, ...writeMove(move), drawn: card ? cardName(...card) : null };
  }

  /** The next round is dealt at once, so its last move is made again as a last round's. */
  #finishedRound(turn) {
    const end = after({ ...this.states[turn], rounds: this.states[turn].round }, this.moves[turn]);
    return {
      turn: turn + 1,
      round: end.round,
      stalled: end.deck.length > 0,
      score: this.#mineFirst(end.score.map((score, seat) => score - end.banked[seat])),
      expedition_scores: this.#expeditionScores(end),
      cards: this.#mineFirst(end.laid).map(cardNames),
      closing: this.#lastTwo(turn + 1),
    };
  }
}
