// In the place of the coach's suggestions: the network's likeliest moves.

import { el, percent } from "../dom.js";
import { moveWords } from "../table/cards.js";

export function suggestions(moves) {
  const item = ({ move, probability }) => el("li", {}, moveWords(move), " ", el("span", { class: "quiet" }, probability < 0.005 ? "<1%" : percent(probability)));
  return el("div", { id: "advice" }, el("h3", {}, "The network suggests"), el("ol", {}, moves.slice(0, 3).map(item)),
    el("p", { class: "facts" }, "A percentage is how strongly the network favours a move. It is not the chance of winning."));
}

export const thinking = () => null;
