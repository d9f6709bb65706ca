// Lost Cities cards: their names and their faces.

import { el, svg } from "../dom.js";

export const COLOURS = { Y: "yellow", W: "white", B: "blue", G: "green", R: "red", P: "purple" };

export const art = (id, name) => svg("svg", { class: name, "aria-hidden": "true" }, svg("use", { href: `#${id}` }));
export const cardName = (card) => `${COLOURS[card[0]]} ${card[1] === "x" ? "wager" : card.slice(1)}`;
export const ofColour = (cards, colour) => cards.filter((card) => card[0] === colour);

function corner(card) {
  return [card[1] === "x" ? art("wager", "coin") : el("b", {}, card.slice(1)), art(`mark-${card[0]}`, "mark")];
}

export function face(card, extra = "") {
  return el("span", { class: `card ${card[0]} ${extra}`, role: "img", "aria-label": cardName(card) },
    el("span", { class: "corner" }, corner(card)), art(`scene-${card[0]}`, "scene"));
}

export const back = () => el("span", { class: "card back" }, art("compass", "compass"));

/** A card small enough to stand in a sentence. */
export const chip = (card) => el("span", { class: `chip ${card[0]}`, role: "img", "aria-label": cardName(card) }, corner(card));

export function moveWords(move) {
  const source = move.draw === "deck" ? "the deck" : `the ${COLOURS[move.draw]} pile`;
  return [move.to === "expedition" ? "play " : "discard ", chip(move.card), `, draw from ${source}`];
}

export const colours = (view) => Object.keys(COLOURS).slice(0, view.suits);
export const valueOf = (card) => (card[1] === "x" ? 0 : Number(card.slice(1)));
export const kindsOf = (colour) => ["x", 2, 3, 4, 5, 6, 7, 8, 9, 10].map((value) => colour + value);
export const copies = (cards, card) => cards.filter((other) => other === card).length;
export const inOrder = (cards) => Object.keys(COLOURS).flatMap((colour) => ofColour(cards, colour).sort((a, b) => valueOf(a) - valueOf(b)));
export const fits = (laid, card) => ofColour(laid, card[0]).every((other) => valueOf(other) <= valueOf(card));

/** An expedition's score, and the sum that gives it. */
export function working(cards) {
  if (!cards.length) return { score: 0, sum: "not started" };
  const total = cards.reduce((sum, card) => sum + valueOf(card), 0);
  const stake = 1 + cards.filter((card) => !valueOf(card)).length;
  const bonus = cards.length >= 8 ? 20 : 0;
  const sum = (stake > 1 ? `(${total} − 20) × ${stake}` : `${total} − 20`) + (bonus ? " + 20" : "");
  return { score: (total - 20) * stake + bonus, sum };
}

/** A turn that has been made, without who made it. */
export function turnWords(turn) {
  const drew = turn.draw === "deck" ? " and drew from the deck" : [" and took ", chip(turn.drawn)];
  return [turn.to === "expedition" ? "played " : "discarded ", chip(turn.card), drew];
}
