// The cards on the blackjack table.

import { $, classes, el, put } from "./dom.js";

/** Suits do not matter in blackjack. These are for looks, and a card keeps its own while others come. */
function face(card, same) {
  const suit = "♠♥♣♦"[(card.charCodeAt(0) + same) % 4];
  const rank = card === "10" && same >= 4 ? "KQJ"[(same >> 2) % 3] : card;
  return el("span", { class: `card french ${"♥♦".includes(suit) ? "red" : ""}`, role: "img", "aria-label": card },
    el("span", { class: "corner" }, el("b", {}, rank), el("span", {}, suit)), el("span", { class: "pip" }, suit));
}

export function drawFelt(view) {
  const hands = view.player ?? [{ cards: view.hand, total: view.total }];
  const seen = {};
  const faces = (cards) => cards.map((card) => face(card, (seen[card] = (seen[card] ?? -1) + 1)));
  const held = (title, cards, current) => el("div", { class: classes({ held: true, current }), "aria-current": current && "true" },
    el("h2", {}, title), el("div", { class: "fan" }, cards.map((card) => el("span", {}, card))));

  const shown = faces(view.dealer.slice(0, 1));
  const mine = hands.map(({ cards, total, note }, index) => held(
    [hands.length > 1 ? `Hand ${index + 1}` : "You", `: ${total}`, note && `, ${note}`], faces(cards), hands.length > 1 && index === view.current));
  const hidden = view.done ? faces(view.dealer.slice(1)) : [el("span", { class: "card back", role: "img", "aria-label": "a hidden card" })];
  $("felt").className = classes({ crowded: hands.length > 2 });
  put($("felt"),
    held(["Dealer", view.done && `: ${view.dealer_total}`], [...shown, ...hidden], false),
    el("div", { class: "hands", vars: { columns: Math.min(hands.length, 2) } }, mine));
}
