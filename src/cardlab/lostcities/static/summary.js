// The dialog at the end of a round.

import { COLOURS, chip, ofColour } from "./cards.js";
import { $, el, points, put } from "./dom.js";

export function verdict({ score: [mine, theirs], done }) {
  const words = done ? ["You lose", "A draw", "You win"] : ["You trail", "Level", "You lead"];
  return `${words[Math.sign(mine - theirs) + 1]}, ${points(mine)} to ${points(theirs)}.`;
}

/** Resolves when the dialog is closed. */
export function showSummary(view, review) {
  const round = view.finished_rounds.at(-1);
  const sides = (cell) => [0, 1].map(cell);
  const rows = Object.keys(COLOURS).slice(0, view.suits).map((colour, i) => el("tr", {}, sides((side) => [
    el("td", {}, ofColour(round.cards[side], colour).map(chip)),
    el("td", { class: "number" }, points(round.expedition_scores[side][i])),
  ])));
  const dialog = put($("summary"),
    el("h2", {}, view.done ? verdict(view) : `Round ${view.finished_rounds.length} is over. ${verdict(view)}`),
    round.stalled && el("p", {}, "The round reached the turn limit, so neither side scores."),
    el("table", {},
      el("tr", {}, sides((side) => el("th", { colspan: 2 }, side ? "They" : "You"))),
      rows,
      el("tr", { class: "total" }, sides((side) => [el("td", {}, "This round"), el("td", { class: "number" }, points(round.score[side]))]))),
    el("form", { method: "dialog", class: "buttons" }, view.done ? [
      el("button", { id: "open-review", class: "primary", onclick: review }, "Review my moves"),
      el("button", { onclick: () => $("open-new").click() }, "New game"),
      el("a", { id: "save", href: `/api/games/${view.name}/file`, download: true }, "Save to a file"),
      el("button", {}, "Close"),
    ] : el("button", { id: "next-round", class: "primary" }, "Next round")));
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
