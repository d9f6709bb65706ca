// Lost Cities cards: their names and their faces.

import { el, svg } from "./dom.js";

export const COLOURS = { Y: "yellow", W: "white", B: "blue", G: "green", R: "red", P: "purple" };

export const art = (id, name) => svg("svg", { class: name, "aria-hidden": "true" }, svg("use", { href: `art.svg#${id}` }));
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
