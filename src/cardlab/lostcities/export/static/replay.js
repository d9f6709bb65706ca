// Stepping through a game, with the network's own moves beside the player's.

import { suggestions } from "./coach/advice.js";
import { button, el } from "./dom.js";
import { agent, hint } from "./local/agent.js";
import { load } from "./local/games.js";
import { go } from "./table/asking.js";
import { drawTable } from "./table/board.js";
import { moveWords, turnWords } from "./table/cards.js";
import { Choice } from "./table/choice.js";
import { showSave } from "./table/files.js";
import { stepButtons, stepKeys } from "./table/stepping.js";
import { verdict } from "./table/summary.js";

let shown, turn;

export function open(name, at) {
  const { record, rival } = load(name);
  const whole = { name, rival, ...record.view() };
  const buttons = () => [button("open-save", "Save", () => showSave(whole)), button("leave-review", "Exit", () => go(name), { title: "Back to the game" })];
  show({ record, whole, address: `${name}/review`, buttons }, at);
}

/** `whole` is the view of the game's end, and `player` the name of a friend who played it. */
export function show(game, at) {
  shown = game;
  step(Number(at) || 0);
}

function next(view) {
  const { record, player } = shown;
  if (turn === record.moves.length) return el("p", {}, view.done ? verdict({ ...view, player }) : "The game goes no further yet.");
  const made = record.step(turn + 1).recent.at(-1);
  return el("p", { id: "decision" }, made.mine ? [el("bdi", {}, player ?? "You"), " chose to ", moveWords(made)] : ["Next, they ", turnWords(made)], ".");
}

function step(to) {
  const { record, whole, player, address, buttons } = shown;
  turn = Math.max(0, Math.min(Math.round(to), whole.turn));
  const view = record.step(turn);
  const advice = view.my_turn && agent.suits.includes(view.suits) ? hint(record.states[turn]) : null;
  drawTable(view, new Choice([], []), {
    mode: "review",
    state: view.my_turn ? "mine" : "theirs",
    whole: { ...whole, player },
    hint: advice?.move,
    title: turn < whole.turn ? `Turn ${turn + 1} of ${whole.turn}` : "The end",
    prompt: player && ["You see the cards as ", el("bdi", {}, player), " saw them."],
    controls: [stepButtons(turn, whole.turn, step), buttons()],
    side: [
      next(view),
      advice && suggestions(advice.moves),
      !player && el("p", { class: "facts" }, "A full review searches ahead to find your mistakes, which needs cardlab installed. Save the log, and run ", el("code", {}, "cardlab review FILE"), "."),
    ],
  });
  history.replaceState(null, "", `#${address}/${turn}`);
}

export const keys = () => stepKeys(turn, shown.whole.turn, step);
