// The blackjack tab.

import { api, report } from "./api.js";
import { $, el, keepingFocus, put, signed } from "./dom.js";

const KEYS = { H: "hit", S: "stay", D: "deal" };
let view = null;

export async function open() {
  if (!view) put($("blackjack"), el("p", {}, "Teaching an agent to play…"));
  draw((await api("blackjack").catch(report)) ?? view);
}

async function act(move) {
  if (!view || view.done !== (move === "deal")) return;
  try {
    draw(await api("blackjack", { move, step: view.step }));
  } catch (error) {
    if (error.status === 409) await open();
    else report(error);
  }
}

export function press(key) {
  if (key in KEYS) act(KEYS[key]);
  return key in KEYS;
}

// Suits do not matter in blackjack. These are for looks, and no two cards on the table share one and a rank.
function faces(cards, earlier) {
  return cards.map((card, i) => {
    const same = [...earlier, ...cards.slice(0, i)].filter((other) => other === card).length;
    const suit = "♠♥♣♦"[(card.charCodeAt(0) + same) % 4];
    const rank = card === "10" && same >= 4 ? "K" : card;
    return el("span", { class: `card french ${"♥♦".includes(suit) ? "red" : ""}`, role: "img", "aria-label": card },
      el("span", { class: "corner" }, el("b", {}, rank), suit), el("span", { class: "pip" }, suit));
  });
}

function option(move) {
  const index = view.moves.findIndex((row) => row.move === move);
  return el("div", { class: `option ${index ? "" : "better"}` },
    el("button", { id: move, class: "primary", onclick: () => act(move) }, move === "hit" ? "Hit (H)" : "Stay (S)"),
    el("b", { id: `value-${move}` }, signed(view.moves[index].value, 4)),
    el("small", {}, index ? "exact value" : "exact value: the better move"));
}

function draw(next) {
  if (!next) return;
  view = next;
  const [shown, ...hidden] = view.dealer;
  const result = ["You lose.", "A push.", "You win."][Math.sign(view.result) + 1];
  keepingFocus(() => put($("blackjack"),
    el("h2", {}, "Dealer", view.done && `: ${view.dealer_total}`),
    el("div", { class: "row" }, faces([shown], []), view.done ? faces(hidden, [shown, ...view.hand]) : el("span", { class: "card back", role: "img", "aria-label": "a hidden card" })),
    el("h2", {}, `You: ${view.total}`),
    el("div", { class: "row" }, faces(view.hand, [shown])),
    el("div", { class: "panel", "aria-live": "polite" }, view.done
      ? [el("h2", { id: "outcome" }, result), el("button", { id: "deal", class: "primary", onclick: () => act("deal") }, "Deal (D)")]
      : [el("div", { class: "row" }, option("hit"), option("stay")), el("p", { id: "learned" }, `${view.agent} would `, el("b", {}, view.agent_move), ".")]),
    el("p", { id: "tally" }, `Hands: ${view.hands}. Winnings: ${signed(view.winnings)}. Value given up by your choices: ${view.given_up.toFixed(3)}.`),
    el("p", { class: "quiet" }, "One deck, shuffled for each hand. The dealer stands on every 17; no doubling or splitting. " +
      `A value is the expected win per unit bet, with perfect play afterwards; perfect play makes ${signed(view.optimal_value, 4)} a hand.`)));
}
