// What the casino's game adds to the blackjack tab: the house rules, and the player's slips.

import { $, el } from "./dom.js";

const YES_NO = [[true, "yes"], [false, "no"]];
const counts = (most) => Array.from({ length: most }, (_, index) => [index + 1, index + 1]);
const RULES = {
  decks: ["Decks", [...counts(8), ["infinite", "infinite"]]],
  blackjack_pays: ["A natural pays", [[1.5, "3:2"], [1.2, "6:5"], [1, "1:1"]]],
  hits_soft_17: ["The dealer hits soft 17", YES_NO],
  double_after_split: ["Double after a split", YES_NO],
  max_hands: ["Most hands by splitting", counts(4)],
  surrender: ["Late surrender", YES_NO],
};
let valued = false; // In practice the values come after the move, unless the player asks.
let unfolded = false;

export const showsValues = () => valued;

const words = (slip) => `${slip.where}: ${slip.better}, not ${slip.move}. That cost ${slip.cost.toFixed(4)} of a bet.`;

export function latestSlip(view) {
  const own = view.slips.filter((slip) => slip.round === view.hands + !view.done);
  if (own.length) return el("p", { id: "slip", class: "slip" }, words(own[0]), own.length > 1 && ` (${own.length} slips in this round)`);
  return view.done && el("p", { id: "slip", class: "quiet" }, "No slips in this round.");
}

export function slips(view) {
  return view.slips.length > 0 && el("details", { open: unfolded, ontoggle: (event) => { unfolded = event.target.open; } },
    el("summary", { id: "open-slips" }, "Your latest slips"),
    el("ul", { id: "slips" }, view.slips.map((slip) => el("li", {}, words(slip)))));
}

export function tools(view, redraw, start) {
  return [
    el("button", { id: "show-values", onclick: () => { valued = !valued; redraw(); } }, valued ? "Hide values" : "Show values"),
    el("button", { id: "open-house-rules", onclick: () => askForRules(view.rules, start) }, "House rules"),
  ];
}

function askForRules(rules, start) {
  const fields = Object.entries(RULES).map(([name, [title, choices]]) => el("label", {}, title,
    el("select", { name }, choices.map(([value, text]) => el("option", { value: JSON.stringify(value), selected: value === rules[name] }, text)))));
  const chosen = () => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, JSON.parse(value)]));
  const form = el("form", { method: "dialog" }, el("h2", {}, "House rules"), fields,
    el("div", { class: "buttons" },
      el("button", { id: "use-rules", class: "primary", onclick: () => start(chosen()) }, "Start a new tally"), el("button", {}, "Cancel")));
  $("house-rules")?.remove();
  document.body.appendChild(el("dialog", { id: "house-rules" }, form)).showModal();
}
