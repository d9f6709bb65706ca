// The coach's suggestions, each with the facts behind it.

import { abandoned } from "../api.js";
import { el, percent } from "../dom.js";
import { ask, patiently } from "../table/asking.js";
import { chip, moveWords } from "../table/cards.js";

const FIELDS = ["game", "suits", "rounds", "round", "lead", "hand", "mine", "theirs", "discards", "opponent_known"];
const VERDICTS = { best: "The best", close: "Close to the best", worse: "Worse" };

export const positionOf = (view) => Object.fromEntries(FIELDS.map((field) => [field, view[field]]));
export const sameMove = (a, b) => ["card", "to", "draw"].every((part) => a[part] === b[part]);

/** The coach's advice, with `move` valued too if one is given; or `{error}` if the server refuses. */
export const adviceOn = (view, move) => patiently(ask, "advice", { position: positionOf(view), move }).catch(refusal);

export function refusal(error) {
  if (abandoned(error)) throw error;
  return { error: error.message };
}

/** An estimate, no finer than it is known. */
export function somePoints(amount) {
  const whole = Math.round(Math.abs(amount));
  return whole ? `about ${whole} point${whole === 1 ? "" : "s"}` : "less than a point";
}

/** What a move gives up: points of the round, and the chance to win. Near the end it may give up only one of them. */
export function loss(points, chance) {
  const parts = [points >= 0.5 && somePoints(points), chance >= 0.005 && `${percent(chance)} of your chance to win`];
  return parts.filter(Boolean).join(" and ") || "very little";
}

/** The server names cards as logs do. Here they are drawn. */
export const facts = (row) => row.facts.join(" ").split(/\b([YWBGRP](?:x|\d+))\b/).map((part, i) => (i % 2 ? chip(part) : part));

export function suggestion(row) {
  const round = Math.round(row.margin) ? `${row.margin > 0 ? "ahead" : "behind"} by ${somePoints(row.margin)}` : "about level";
  return [
    el("span", { class: `move ${row.verdict}` }, moveWords(row.move)),
    el("small", {}, `${VERDICTS[row.verdict]}: ${percent(row.win_chance)} to win. You end the round ${round}.`),
    el("p", { class: "facts" }, facts(row)),
  ];
}

export function suggestions(moves) {
  return el("div", { id: "advice" }, el("h3", {}, "The coach suggests"), el("ol", {}, moves.slice(0, 3).map((row) => el("li", {}, suggestion(row)))));
}

/** In the place of an answer that has not come, or that was refused with `error`. */
export const thinking = (error) =>
  error ? el("p", { role: "alert", class: "mistake" }, `The coach cannot answer: ${error}`) : el("p", { id: "thinking", class: "quiet" }, "The coach is thinking…");
