// The coach's suggestions, each with the facts behind it.

import { el, percent, signed } from "../dom.js";
import { moveWords } from "../table/cards.js";

const FIELDS = ["game", "suits", "rounds", "round", "lead", "hand", "mine", "theirs", "discards", "opponent_known"];

export const positionOf = (view) => Object.fromEntries(FIELDS.map((field) => [field, view[field]]));
export const sameMove = (a, b) => ["card", "to", "draw"].every((part) => a[part] === b[part]);

/** How far a move falls short of the best. */
export const loss = (row) =>
  `${signed(-row.margin_loss, 1)} ±${row.margin_loss_error.toFixed(1)} points, ${signed(-100 * row.win_chance_loss, 1)}% to win`;

export function suggestion(row) {
  return [
    el("span", { class: `move ${row.verdict}` }, moveWords(row.move)),
    el("small", {}, `${row.verdict}: ${percent(row.win_chance)} to win, round ${signed(row.margin, 1)} ±${row.margin_error.toFixed(1)}`),
    el("p", { class: "facts" }, row.facts.join(" ")),
  ];
}

export function suggestions(moves) {
  return el("div", { id: "advice" }, el("h3", {}, "The coach suggests"), el("ol", {}, moves.slice(0, 3).map((row) => el("li", {}, suggestion(row)))));
}

export const thinking = () => el("p", { id: "thinking", class: "quiet" }, "The coach is thinking…");
