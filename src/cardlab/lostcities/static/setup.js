// Setting up a position by hand. It is kept as a log with no turns, and opens on the analysis board.

import { guarded } from "./api.js";
import { ask, go } from "./asking.js";
import { drawTable } from "./board.js";
import { colours, inOrder, ofColour, working } from "./cards.js";
import { Choice } from "./choice.js";
import { button, el } from "./dom.js";
import { allBut, picker, toggled } from "./picker.js";

const HAND_SIZE = 8;
const PLACES = {
  hand: ["Hand", "your hand"],
  mine: ["Yours", "your expeditions"],
  theirs: ["Theirs", "their expeditions"],
  discards: ["Piles", "the piles, bottom first"],
  opponent_known: ["Known", "their hand"],
};
const NUMBERS = { suits: ["Colours", 5, 6], rounds: ["Rounds", 1, 9], round: ["Round", 1, 9], lead: ["Lead", -999, 999] };
const KEPT = "cardlab position 1"; // so that a reload loses nothing

let position;
let place = "hand";

/** Begin from a position, or from an empty table. */
export function edit(from) {
  const fields = [...Object.keys(NUMBERS), ...Object.keys(PLACES)];
  sessionStorage.setItem(KEPT, JSON.stringify(Object.fromEntries(fields.map((field) => [field, from[field]]))));
  go("setup");
}

export function open() {
  const empty = Object.fromEntries(Object.keys(PLACES).map((field) => [field, []]));
  position = { suits: 5, rounds: 1, round: 1, lead: 0, ...empty, ...JSON.parse(sessionStorage.getItem(KEPT)) };
  place = "hand";
  draw();
}

function set(changes) {
  position = { ...position, ...changes };
  for (const field of Object.keys(PLACES)) position[field] = position[field].filter((card) => colours(position).includes(card[0]));
  sessionStorage.setItem(KEPT, JSON.stringify(position));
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

const analyse = guarded(async () => {
  const view = table();
  const log = [...Object.keys(NUMBERS), ...Object.keys(PLACES)].map((field) => `${field}: ${[view[field]].flat().join(" ")}`).join("\n");
  go(`${(await ask("logs", { log })).name}/review`);
});

function number([field, [title, min, max]]) {
  const change = ({ target }) => target.reportValidity() && set({ [field]: target.valueAsNumber });
  return el("label", {}, title, el("input", { id: `set-${field}`, type: "number", required: true, min, max, value: position[field], onchange: change }));
}

function draw() {
  const view = table();
  const room = ["hand", "opponent_known"].includes(place) ? position[place].length < HAND_SIZE : view.deck > 1;
  const spare = (card) => room && view.unseen.includes(card);
  drawTable(view, new Choice([], []), {
    mode: "setup",
    state: "mine",
    about: el("div", { id: "numbers" }, Object.entries(NUMBERS).map(number)),
    prompt: `Tap cards into ${PLACES[place][1]}.`,
    side: picker(view, {
      marked: position[place],
      can: (card) => spare(card) || position[place].includes(card),
      tap: (card) => set({ [place]: toggled(position[place], card, spare(card)) }),
    }),
    controls: [
      Object.entries(PLACES).map(([field, [title]]) => button(`place-${field}`, title, () => draw(place = field), { "aria-pressed": String(field === place) })),
      button("analyse", "Analyse", analyse, { class: "primary", disabled: view.hand.length < HAND_SIZE }),
    ],
  });
}

export const keys = () => ({});
