// What a review begins with: the points that the player gave up, the luck of the cards, and the costliest mistakes.

import { button, el } from "../dom.js";
import { moveWords } from "../table/cards.js";
import { loss, somePoints } from "./advice.js";

const SHOWN_MISTAKES = 5;

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const givenUp = (rows) => somePoints(Math.max(0, sum(rows.map((row) => row.points_lost))));
export const mistakesIn = (rows) => rows.filter((row) => row.verdict === "mistake").sort((a, b) => b.cost - a.cost);

/** The opponent's cards are known only in a finished round that was dealt here. */
function luckWords(rounds) {
  const isWhole = rounds.every((round) => round.theirs !== null);
  const points = sum(rounds.map((round) => round.yours + (round.theirs ?? 0)));
  return `The luck of ${isWhole ? "the" : "your own"} cards ${points < 0 ? "cost" : "gave"} you ${somePoints(points)}.`;
}

/** `rows` are the decisions evaluated so far, of `total`. `luck` is by round, once it has come. `show` goes to a decision. */
export function result(rows, total, luck, show) {
  const rounds = [...new Set(rows.map((row) => row.round))];
  const count = (name) => rows.filter((row) => row.verdict === name).length;
  const span = rounds.length > 1 ? ` in ${rounds.length} rounds` : "";
  return [
    el("h3", { id: "points-lost" }, !rows.length ? "Your decisions" : `${rows.length < total ? "So far you" : "You"} gave up ${givenUp(rows)}${span}`),
    // Its line is there from the start, so that the buttons below do not move when it comes.
    luck ? el("p", { id: "luck" }, luckWords(Object.values(luck))) : el("p", {}, "The luck of the cards is not known yet."),
    el("ol", { id: "mistakes" }, mistakesIn(rows).slice(0, SHOWN_MISTAKES).map((row) => el("li", {},
      button(`mistake-${row.turn}`, `Turn ${row.turn}`, () => show(row)), " Better: ", moveWords(row.better),
      el("small", {}, `Your move gave up ${loss(row.points_lost, row.win_chance_lost)}.`)))),
    rounds.length > 1 && rounds.map((round) => el("p", { class: "by-round" },
      `Round ${round}: you gave up ${givenUp(rows.filter((row) => row.round === round))}. `, luck && luckWords([luck[round]]))),
    el("p", {}, `${rows.length} of ${total} decisions evaluated. The coach's own move: ${count("best")}. Close to it: ${count("close")}. Mistakes: ${count("mistake")}.`),
    el("p", { class: "quiet" }, "A decision gives up what the coach's move would have gained on average, going only by what you could know. Close calls count too."),
  ];
}
