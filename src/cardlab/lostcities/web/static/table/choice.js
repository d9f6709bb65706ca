// A move being put together: a card, a place for it, and where to draw. Each position gets a new one.

import { $, button } from "../dom.js";
import { COLOURS, chip } from "./cards.js";

export class Choice {
  card = null;
  index = null; // in the hand, which may hold two wagers alike
  to = null;
  theirs = false; // whether it is the opponent's move that is being entered

  /** `changed` is called after each step, and `made` with the whole move. With no `legal` move, nothing can be picked. */
  constructor(hand, legal, changed, made) {
    Object.assign(this, { hand, legal, changed, made });
  }

  allows(parts) {
    const wanted = Object.entries({ card: this.card, ...parts });
    return this.legal.some((move) => wanted.every(([key, value]) => move[key] === value));
  }

  canPlace = (to) => !this.to && this.allows({ to });
  canDraw = (draw) => Boolean(this.to) && this.allows({ to: this.to, draw });

  pick(index, card = this.hand[index] ?? null) {
    if (!this.legal.length) return;
    Object.assign(this, { index, card, to: null });
    this.changed();
  }

  place(to) {
    if (!this.allows({ to })) return;
    this.to = to;
    this.changed();
    $("deck").focus({ preventScroll: true });
  }

  draw(draw) {
    if (this.canDraw(draw)) this.made({ card: this.card, to: this.to, draw });
  }

  /** What to do next, once a card is picked. */
  prompt(deck) {
    const back = button("cancel", "Put it back", () => this.pick(null));
    if (this.to) return [deck === 1 ? "The deck's last card ends the round. " : "Now draw a card. ", back];
    return this.allows({ to: "expedition" }) ? ["Play ", chip(this.card), " or discard it."] : [chip(this.card), " can only be discarded."];
  }

  keys() {
    const size = this.hand.length;
    const keys = {
      ARROWLEFT: () => this.pick(((this.index ?? 0) + size - 1) % size),
      ARROWRIGHT: () => this.pick(((this.index ?? -1) + 1) % size),
      ESCAPE: () => this.pick(null),
      E: () => this.place("expedition"),
      ARROWDOWN: () => this.place("expedition"),
      X: () => this.place("discard"),
      ARROWUP: () => this.place("discard"),
      D: () => this.draw("deck"),
    };
    for (const colour of Object.keys(COLOURS)) keys[colour] = () => this.draw(colour);
    for (let index = 0; index < size; index++) keys[index + 1] = () => this.pick(index);
    return keys;
  }
}
