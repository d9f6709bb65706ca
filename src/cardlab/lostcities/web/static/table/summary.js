// The dialog that adds up a round: at its end, and whenever the player asks.

import { $, button, el, points, put } from "../dom.js";
import { recall, remember } from "../memory.js";
import { go, staying } from "./asking.js";
import { chip, colours, ofColour, turnWords, working } from "./cards.js";
import { downloads } from "./files.js";

/** `player` names a friend whose game it is. */
export function verdict({ score: [mine, theirs], done, player }) {
  const who = (verb) => (player ? `${player} ${verb}s` : `You ${verb}`);
  const words = done ? [who("lose"), "A draw", who("win")] : [who("trail"), "Level", who("lead")];
  return `${words[Math.sign(mine - theirs) + 1]}, ${points(mine)} to ${points(theirs)}.`;
}

/** How the player did beside the friend whose deal this is. */
function comparison({ score, rival }) {
  const lead = ([mine, theirs]) => mine - theirs;
  const gap = lead(score) - lead(rival.score);
  const better = `${Math.abs(gap)} point${Math.abs(gap) === 1 ? "" : "s"} ${gap > 0 ? "better" : "worse"}`;
  return el("p", { id: "comparison" }, "On the same deal, ", el("bdi", {}, rival.player), ` scored ${rival.score.map(points).join(" to ")}. `,
    gap ? `Counting both sides' scores, you did ${better}.` : "You did equally well.");
}

/** Opens at the round in play, or at the one that has `justEnded`. Resolves when the dialog is closed. */
export function showSummary(view, justEnded = false) {
  const score = view.expedition_scores.map((scores) => scores.reduce((a, b) => a + b));
  const inPlay = { round: view.round, cards: [view.mine, view.theirs], expedition_scores: view.expedition_scores, score };
  const rounds = view.done ? view.finished_rounds : [...view.finished_rounds, inPlay];
  const dialog = $("summary");

  function draw(round) {
    put(dialog,
      el("h2", { tabindex: -1 }, justEnded && !view.done && `Round ${view.round - 1} is over. `, verdict(view)),
      view.done && view.rival && comparison(view),
      rounds.length > 1 && el("p", { class: "rounds" }, rounds.map((other) =>
        button(`round-${other.round}`, `Round ${other.round}`, () => draw(other), { "aria-pressed": String(other === round) }))),
      round.closing && el("p", { id: "closing" }, round.closing.map((turn) => [turn.mine ? "You " : "They ", turnWords(turn), ". "]),
        round.stalled ? "The round reached the turn limit, so neither side scores." : "That was its last card."),
      table(view, round),
      el("p", { class: "quiet" }, "An expedition scores (its sum − 20) × (1 + its wagers), plus 20 for eight cards or more."),
      el("form", { method: "dialog", class: "buttons" }, view.done ? [
        !view.player && el("button", { id: "open-review", class: "primary", onclick: () => go(`${view.name}/review`) }, "Review my moves"),
        el("button", { onclick: () => $("open-new").click() }, "New game"),
        el("button", {}, "Close"),
        downloads(view),
      ] : el("button", { id: justEnded ? "next-round" : null, class: "primary" }, justEnded ? "Next round" : "Close")));
    dialog.querySelector("form button").focus({ preventScroll: true });
  }

  if (!dialog.open) dialog.showModal();
  draw(justEnded ? view.finished_rounds.at(-1) : rounds.at(-1));
  return new Promise((resolve) => (dialog.onclose = () => dialog.open || resolve())); // An earlier closing may be told late.
}

/** Between two rounds of a match, show the result until the player has closed it once. A reload does not close it. */
export async function showRoundEnd(view) {
  const result = !view.done && view.finished_rounds.at(-1)?.turn === view.turn ? `${view.name} ${view.turn}` : null;
  if (result && result !== recall("result seen")) await staying(showSummary(view, true));
  remember("result seen", result);
}

function table(view, round) {
  const sides = (cell) => [0, 1].map(cell);
  return el("table", {},
    el("tr", {}, sides((side) => el("th", { colspan: 2 }, side ? "They" : "You"))),
    colours(view).map((colour, i) => el("tr", {}, sides((side) => {
      const cards = ofColour(round.cards[side], colour);
      return [el("td", {}, cards.map(chip), " ", el("small", {}, working(cards).sum)), el("td", { class: "number" }, points(round.expedition_scores[side][i]))];
    }))),
    el("tr", { class: "total" }, sides((side) => [el("td", {}, "This round"), el("td", { class: "number" }, points(round.score[side]))])));
}
