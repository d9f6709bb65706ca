// Drawing the table from the server's view and the move being put together. It holds no state.

import { $, button, classes, el, keepingFocus, points, put, update } from "../dom.js";
import { COLOURS, art, back, cardName, chip, colours, face, ofColour, turnWords, working } from "./cards.js";
import { showSummary } from "./summary.js";

/**
 * The whole tab. `mode` and `state` say what it is doing, `hint` is a move to light up, and `whole` is the game
 * if `view` is one step of it. The other parts are each panel's content.
 */
export function drawTable(view, choice, { mode, state, hint, whole = view, title, about, prompt, controls, side }) {
  const last = view.recent.findLast((move) => !move.mine && move.round === view.round);
  const hinted = (part, value) => hint?.[part] === value && hint.card === choice.card;
  const turn = { view, choice, last, hinted };
  Object.assign($("lostcities").dataset, { mode, state, turn: view.turn });
  $("lostcities").style.setProperty("--suits", view.suits);
  keepingFocus(() => {
    update($("board"), colours(view).map((colour, i) => column(turn, colour, i)), deck(turn));
    update($("hand"), hand(view, choice, hint));
    update($("scores"), scores(view, whole));
    if (!about?.isConnected) put($("opponent"), about ?? opponent(view, title)); // A field that is typed in must stay.
    update($("prompt"), prompt);
    update($("controls"), controls);
    update($("side"), side);
  });
}

function lane(id, owner, cards, newest, { choice, hinted }, colour) {
  const mine = owner === "Your";
  const own = choice.card?.[0] === colour && choice.theirs !== mine;
  const play = own && choice.canPlace("expedition");
  const pending = own && choice.to === "expedition";
  const shown = pending ? [...cards, choice.card] : cards;
  return el("button", {
    id,
    class: classes({ lane: true, legal: play, hinted: play && hinted("to", "expedition") }),
    vars: { count: shown.length },
    disabled: !play,
    "aria-label": `${play ? `Play on ${owner.toLowerCase()}` : owner} ${COLOURS[colour]} expedition: ${listed(cards)}`,
    onclick: () => choice.place("expedition"),
  }, el("span", { class: "stack" }, shown.map((card, i) => face(card, i < shown.length - 1 ? "" : pending ? "pending" : newest))));
}

const listed = (cards) => cards.map(cardName).join(", ") || "empty";

function tally(cards, score) {
  return el("span", { class: classes({ tally: true, losing: score < 0, unstarted: !cards.length }), title: working(cards).sum }, points(score));
}

function column(turn, colour, i) {
  const { view, last } = turn;
  const [mine, theirs] = [ofColour(view.mine, colour), ofColour(view.theirs, colour)];
  const latest = last?.to === "expedition" && last.card[0] === colour ? "latest" : "";
  return el("div", { class: `column ${colour}` },
    tally(theirs, view.expedition_scores[1][i]),
    lane(`theirs-${colour}`, "Their", theirs, latest, turn, colour),
    pile(turn, colour, view.piles[i]),
    lane(`expedition-${colour}`, "Your", mine, "", turn, colour),
    tally(mine, view.expedition_scores[0][i]));
}

function pile({ choice, last, hinted }, colour, discards) {
  const own = choice.card?.[0] === colour;
  const pending = own && choice.to === "discard";
  const cards = pending ? [...discards, choice.card] : discards;
  const [discard, draw] = [own && choice.canPlace("discard"), choice.canDraw(colour)];
  const newest = pending ? "pending" : last?.to === "discard" && cards.at(-1) === last.card ? "latest" : "";
  return el("button", {
    id: `pile-${colour}`,
    class: classes({
      pile: true, legal: discard || draw, taken: last?.draw === colour,
      hinted: (discard && hinted("to", "discard")) || (draw && hinted("draw", colour)),
    }),
    disabled: !discard && !draw,
    "aria-label": `${draw ? "Draw from the" : discard ? "Discard on the" : "The"} ${COLOURS[colour]} pile: ${listed(cards)}`,
    onclick: () => (draw ? choice.draw(colour) : choice.place("discard")),
  },
    cards.length ? face(cards.at(-1), newest) : el("span", { class: "slot" }, art(`mark-${colour}`, "mark")),
    el("span", { class: "buried", title: "The cards below the top one, the next first" },
      cards.slice(0, -1).reverse().map((card) => el("span", {}, card[1] === "x" ? art("wager", "coin") : card.slice(1)))));
}

function deck({ view, choice, hinted }) {
  const draw = choice.canDraw("deck");
  return el("div", { class: "column deck" },
    el("span"), el("span", { class: "owner" }, "Theirs"),
    el("button", {
      id: "deck",
      class: classes({ pile: true, legal: draw, hinted: draw && hinted("draw", "deck"), low: view.deck <= 8 }),
      disabled: !draw,
      "aria-label": `${draw ? "Draw from the" : "The"} deck: ${view.deck} cards`,
      onclick: () => choice.draw("deck"),
    }, view.deck > 0 ? back() : el("span", { class: "slot" }), el("b", { class: "count" }, view.deck)),
    el("span", { class: "owner" }, "Yours"));
}

function hand(view, choice, hint) {
  const drawn = view.recent.findLast((move) => move.mine && move.round === view.round)?.drawn;
  const open = choice.legal.length > 0 && !choice.theirs;
  return view.hand.map((card, index) => {
    const dead = open && !choice.allows({ card, to: "expedition" });
    const picked = index === choice.index;
    return el("button", {
      id: `hand-${index}`,
      class: classes({ picked, gone: picked && choice.to, dead, hinted: hint?.card === card && !picked }),
      "data-card": card,
      disabled: !open,
      "aria-pressed": String(picked),
      "aria-label": cardName(card) + (dead ? ", can only be discarded" : ""),
      onclick: () => choice.pick(picked ? null : index),
    }, face(card), el("kbd", {}, index === view.hand.lastIndexOf(drawn) ? `${index + 1} new` : index + 1));
  });
}

function scores(view, whole) {
  const row = (title, [mine, theirs], name) =>
    el("tr", { class: name }, el("th", {}, title), el("td", {}, points(mine)), el("td", {}, points(theirs)));
  const game = { ...whole, ...view, finished_rounds: whole.finished_rounds.filter((round) => round.turn <= view.turn) };
  return el("table", {},
    el("tr", {}, el("th", {}, view.rounds > 1 ? `Round ${view.round}/${view.rounds}` : "One round"), el("th", {}, "You"), el("th", {}, "They")),
    view.rounds > 1 && game.finished_rounds.map((round) => row(`Round ${round.round}`, round.score, "round")),
    row(button("open-score", "Score", () => showSummary(game), { title: "How the score adds up, round by round (S)" }), view.score, "total"));
}

function opponent(view, title) {
  const last = view.recent.findLast((move) => !move.mine);
  const when = last?.round < view.round ? `In round ${last.round} they ` : "They ";
  return [
    el("h2", {}, title),
    el("p", { id: "last-move" }, last ? [when, turnWords(last)] : "They have not moved yet"),
    el("p", { id: "known" }, "They hold: ", view.opponent_known.length ? view.opponent_known.map(chip) : "no known card"),
  ];
}
