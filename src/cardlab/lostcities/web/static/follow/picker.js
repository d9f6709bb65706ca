// Every card of the game in a grid. Those not seen yet are bright, and only the possible ones can be tapped.

import { classes, el } from "../dom.js";
import { cardName, chip, colours, copies, kindsOf } from "../table/cards.js";

/** `marked` cards get a ring. `tap` is called with a card for which `can` is true. */
export function picker(view, { can, tap, marked = [] }) {
  return el("div", { id: "picker", role: "group", "aria-label": "All cards; the bright ones are unseen" },
    colours(view).map((colour) => kindsOf(colour).map((card) => {
      const unseen = copies(view.unseen, card);
      return el("button", {
        id: `card-${card}`,
        class: classes({ unseen, marked: marked.includes(card) }),
        disabled: !can(card),
        "aria-label": `${cardName(card)}, ${unseen} unseen`,
        onclick: () => tap(card),
      }, chip(card), unseen > 1 && el("sup", {}, unseen));
    })));
}

/** `cards` with one more copy of `card` if there is one to spare, and otherwise with none. */
export function toggled(cards, card, spare) {
  return spare ? [...cards, card] : cards.filter((other) => other !== card);
}

/** The cards of the game that are not among `seen`. */
export function allBut(view, seen) {
  return colours(view).flatMap(kindsOf).flatMap((card) => Array(Math.max(0, (card[1] === "x" ? 3 : 1) - copies(seen, card))).fill(card));
}
