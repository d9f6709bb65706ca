// Setting up a position by hand. It is sent as a log with no turns, and opens on the analysis board.

import { guarded } from "../api.js";
import { button, el, points } from "../dom.js";
import { recall, remember } from "../memory.js";
import { ask, go } from "../table/asking.js";
import { drawTable } from "../table/board.js";
import { colours, inOrder, ofColour, working } from "../table/cards.js";
import { Choice } from "../table/choice.js";
import { allBut, picker, without } from "./picker.js";

const HAND_SIZE = 8;
const PLACES = {
  hand: ["Hand", "your hand"],
  mine: ["Yours", "your expeditions"],
  theirs: ["Theirs", "their expeditions"],
  discards: ["Piles", "the piles, bottom first"],
  opponent_known: ["Known", "their hand"],
};
const NUMBERS = { suits: ["Colours", 5, 6], rounds: ["Rounds", 1, 9], round: ["Round", 1, 9], lead: ["Lead from earlier rounds", -9999, 9999] };
const FIELDS = [...Object.keys(NUMBERS), ...Object.keys(PLACES), "mover"];
const COLOUR_MARGIN = 166; // the most that one colour gives in a round
const KEPT = "position 1"; // so that a reload loses nothing

let position;
let place = "hand";
let numbers; // the form's fields, which are never drawn again: a tap that ends their typing must find its target

/** Begin from a position. */
export function edit(from) {
  remember(KEPT, Object.fromEntries(FIELDS.map((field) => [field, from[field]])));
  go("setup");
}

/** With rules in its address it begins from an empty table. */
export function open(suits, rounds) {
  if (rounds) remember(KEPT, { suits: suits === "6" ? 6 : 5, rounds: Number(rounds) || 1 });
  history.replaceState(null, "", "#setup");
  const empty = Object.fromEntries(Object.keys(PLACES).map((field) => [field, []]));
  position = { suits: 5, rounds: 1, round: 1, lead: 0, mover: "I", ...empty, ...recall(KEPT) };
  place = "hand";
  numbers = el("div", { id: "numbers" }, Object.entries(NUMBERS).map(number));
  draw();
}

function set(changes) {
  position = { ...position, ...changes };
  for (const field of Object.keys(PLACES)) position[field] = position[field].filter((card) => colours(position).includes(card[0]));
  remember(KEPT, position);
  draw();
}

/** The position as the server would show it. */
function table() {
  const [hand, mine, theirs, opponent_known] = ["hand", "mine", "theirs", "opponent_known"].map((field) => inOrder(position[field]));
  const expedition_scores = [mine, theirs].map((cards) => colours(position).map((colour) => working(ofColour(cards, colour)).score));
  return {
    ...position, hand, mine, theirs, opponent_known, expedition_scores,
    piles: colours(position).map((colour) => ofColour(position.discards, colour)),
    unseen: allBut(position, Object.keys(PLACES).flatMap((field) => position[field])),
    deck: 12 * position.suits - 2 * HAND_SIZE - mine.length - theirs.length - position.discards.length,
    score: expedition_scores.map((scores, side) => scores.reduce((a, b) => a + b, side ? 0 : position.lead)),
    turn: 0, recent: [], finished_rounds: [],
  };
}

/** Why the position cannot be, in the form's words. The server makes the same checks, in a log's words. */
function problem(view) {
  const { lead, round, rounds, suits, mover } = view;
  const wrong = Object.entries(NUMBERS).find(([field]) => !numbers.querySelector(`#set-${field}`).validity.valid)?.[1];
  if (wrong) return `${wrong[0]} must be a whole number from ${points(wrong[1])} to ${wrong[2]}.`;
  if (round > rounds) return `Round is ${round}, so Rounds must be at least ${round}.`;
  if (lead && round === 1) return "Round 1 has no earlier rounds to lead from. Make the lead 0, or raise Round.";
  const most = COLOUR_MARGIN * suits * (round - 1);
  if (Math.abs(lead) > most) return `The earlier rounds cannot have given a lead of more than ${most}.`;
  if (view.opponent_known.length && !view.discards.length && !(mover === "I" ? view.theirs : view.mine).length) {
    return `Known cards were taken from a pile in an earlier turn. Put the card played last under ${mover === "I" ? "Theirs" : "Yours"} or Piles.`;
  }
  return view.deck < 1 ? "Yours, Theirs and Piles hold so many cards that no deck is left." : null;
}

const analyse = guarded(async () => {
  const view = table();
  const log = FIELDS.map((field) => `${field}: ${[view[field]].flat().join(" ")}`).join("\n");
  go(`${(await ask("positions", { log })).name}/review`);
});

function number([field, [title, min, max]]) {
  const typed = ({ target }) => set(target.validity.valid ? { [field]: target.valueAsNumber } : {});
  return el("label", {}, title, el("input", { id: `set-${field}`, type: "number", required: true, min, max, value: position[field], oninput: typed }));
}

function draw() {
  const view = table();
  const room = ["hand", "opponent_known"].includes(place) ? position[place].length < HAND_SIZE : view.deck > 1;
  const [fault, missing] = [problem(view), HAND_SIZE - view.hand.length];
  drawTable(view, new Choice([], []), {
    mode: "setup",
    state: "mine",
    about: numbers,
    prompt: fault ? el("span", { role: "alert" }, fault) : `Tap cards into ${PLACES[place][1]}.${missing ? ` Analyse needs ${HAND_SIZE} cards in Hand, which has ${view.hand.length}.` : ""}`,
    side: picker(view, {
      marked: position[place],
      can: () => room,
      tap: (card) => set({ [place]: [...position[place], card] }),
      untap: (card) => set({ [place]: without(position[place], card) }),
    }),
    controls: [
      Object.entries(PLACES).map(([field, [title]]) => button(`place-${field}`, title, () => draw(place = field), { "aria-pressed": String(field === place) })),
      button("mover", position.mover === "I" ? "Your turn" : "Their turn", () => set({ mover: position.mover === "I" ? "they" : "I" }), { title: "Change who moves next" }),
      button("analyse", "Analyse", analyse, { class: "primary", disabled: missing > 0 || Boolean(fault) }),
    ],
  });
}

export const keys = () => ({});
