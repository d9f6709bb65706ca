// Every card of the game in a grid. Those not seen yet are bright, and only the possible ones can be tapped.

import { classes, el } from "../dom.js";
import { cardName, chip, colours, copies, kindsOf } from "../table/cards.js";

/**
 * `marked` cards get a ring. `tap` is called with a card for which `can` is true. Where cards are being collected,
 * `untap` is called with a marked one, and each of a colour's three wagers has a button of its own.
 */
export function picker(view, { can, tap, untap, marked = [] }) {
  function key(card, copy = 0) {
    const [taken, unseen] = [copies(marked, card), copies(view.unseen, card)];
    const chosen = copy < taken;
    const free = untap ? !chosen && copy < taken + unseen : unseen > 0;
    return el("button", {
      id: `card-${card}${copy ? `-${copy + 1}` : ""}`,
      class: classes({ unseen: free, marked: chosen }),
      disabled: untap ? !chosen && !(free && can(card)) : !can(card),
      "aria-label": `${cardName(card)}, ${unseen} unseen`,
      "aria-pressed": untap && String(chosen),
      onclick: () => (untap && chosen ? untap(card) : tap(card)),
    }, chip(card), !untap && unseen > 1 && el("sup", {}, unseen));
  }

  return el("div", { id: "picker", role: "group", "aria-label": "All cards; the bright ones are unseen", vars: { kinds: untap ? 12 : 10 } },
    colours(view).map((colour) => kindsOf(colour).map((card) => (untap && card[1] === "x" ? [0, 1, 2].map((copy) => key(card, copy)) : key(card)))));
}

/** `cards` with one copy of `card` fewer. */
export const without = (cards, card) => cards.filter((_, index) => index !== cards.lastIndexOf(card));

/** The cards of the game that are not among `seen`. */
export function allBut(view, seen) {
  return colours(view).flatMap(kindsOf).flatMap((card) => Array(Math.max(0, (card[1] === "x" ? 3 : 1) - copies(seen, card))).fill(card));
}
