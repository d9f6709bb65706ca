// Drawing the table from the server's view and the move being put together. It holds no state.

import { COLOURS, art, back, cardName, chip, face, ofColour } from "./cards.js";
import { $, classes, el, points, put } from "./dom.js";

/** `choice` is {index, to}: the card picked from the hand, and where it has been put. */
export function drawTable(view, choice, hint, actions) {
  const card = view.hand[choice.index];
  const open = view.legal.filter((move) => move.card === card && (!choice.to || move.to === choice.to));
  const last = view.recent.findLast((move) => !move.mine && move.round === view.round);
  const turn = {
    view, actions, card, hint, last,
    placed: choice.to,
    canPlace: (colour, to) => !choice.to && card?.[0] === colour && open.some((move) => move.to === to),
    canDraw: (source) => Boolean(choice.to) && open.some((move) => move.draw === source),
    hinted: (part, value) => hint?.[part] === value && hint.card === card,
  };
  const colours = Object.keys(COLOURS).slice(0, view.suits);
  $("lostcities").style.setProperty("--suits", view.suits);
  put($("board"), colours.map((colour, i) => column(turn, colour, i)), deck(turn));
  drawHand(turn, choice);
  drawScores(view);
  drawOpponent(view, last);
}

function stack(cards, newest) {
  return el("span", { class: "stack", vars: { count: cards.length } },
    cards.map((card, i) => face(card, i === cards.length - 1 ? newest : "")));
}

function tally(cards, score) {
  const wagers = cards.filter((card) => card[1] === "x").length;
  return el("span", { class: classes({ tally: true, losing: score < 0, unstarted: !cards.length }) },
    points(score), wagers > 0 && el("small", {}, ` ×${wagers + 1}`));
}

function column(turn, colour, i) {
  const { view, card, last, actions } = turn;
  const pending = (to) => (turn.placed === to && card[0] === colour ? [card] : []);
  const newest = (to) => (pending(to).length ? "pending" : last?.to === to && last.card[0] === colour ? "latest" : "");
  const mine = ofColour(view.mine, colour);
  const theirs = ofColour(view.theirs, colour);
  const pile = [...view.piles[i], ...pending("discard")];
  const [play, discard, draw] = [turn.canPlace(colour, "expedition"), turn.canPlace(colour, "discard"), turn.canDraw(colour)];
  const listed = (cards) => cards.map(cardName).join(", ") || "empty";
  const justDropped = pending("discard").length || pile.at(-1) === last?.card;

  return el("div", { class: `column ${colour}` },
    tally(theirs, view.expedition_scores[1][i]),
    el("div", { class: "lane" }, stack(theirs, last?.to === "expedition" && last.card[0] === colour ? "latest" : "")),
    el("button", {
      id: `pile-${colour}`,
      class: classes({
        pile: true, legal: discard || draw, taken: last?.draw === colour,
        hinted: (discard && turn.hinted("to", "discard")) || (draw && turn.hinted("draw", colour)),
      }),
      disabled: !discard && !draw,
      "aria-label": `${draw ? "Draw from the" : discard ? "Discard on the" : "The"} ${COLOURS[colour]} pile: ${listed(pile)}`,
      onclick: () => (draw ? actions.draw(colour) : actions.place("discard")),
    },
      pile.length ? face(pile.at(-1), justDropped ? newest("discard") : "") : el("span", { class: "slot" }, art(`mark-${colour}`, "mark")),
      el("span", { class: "buried", title: "Below the top card, next first" },
        pile.slice(0, -1).reverse().map((name) => name.slice(1).replace("x", "×")).join(" "))),
    el("button", {
      id: `expedition-${colour}`,
      class: classes({ lane: true, legal: play, hinted: play && turn.hinted("to", "expedition") }),
      disabled: !play,
      "aria-label": `${play ? "Play on your" : "Your"} ${COLOURS[colour]} expedition: ${listed(mine)}`,
      onclick: () => actions.place("expedition"),
    }, stack([...mine, ...pending("expedition")], pending("expedition").length ? "pending" : "")),
    tally(mine, view.expedition_scores[0][i]));
}

function deck(turn) {
  const draw = turn.canDraw("deck");
  return el("div", { class: "column deck" },
    el("span", { class: "side" }, "Theirs"),
    el("button", {
      id: "deck",
      class: classes({ pile: true, legal: draw, hinted: draw && turn.hinted("draw", "deck"), low: turn.view.deck <= 8 }),
      disabled: !draw,
      "aria-label": `${draw ? "Draw from the" : "The"} deck: ${turn.view.deck} cards`,
      onclick: () => turn.actions.draw("deck"),
    }, back(), el("b", { class: "count" }, turn.view.deck)),
    el("span", { class: "side" }, "Yours"));
}

function drawHand({ view, actions, hint }, choice) {
  const drawn = view.recent.findLast((move) => move.mine && move.round === view.round)?.drawn;
  put($("hand"), view.hand.map((card, index) => {
    const dead = view.my_turn && !view.legal.some((move) => move.card === card && move.to === "expedition");
    const picked = index === choice.index;
    return el("button", {
      id: `hand-${index}`,
      class: classes({ picked, gone: picked && choice.to, dead, hinted: hint?.card === card && !picked }),
      "data-card": card,
      disabled: !view.my_turn,
      "aria-pressed": String(picked),
      "aria-label": cardName(card) + (dead ? ", can only be discarded" : ""),
      onclick: () => actions.pick(picked ? null : index),
    }, face(card), el("kbd", {}, index === view.hand.lastIndexOf(drawn) ? `${index + 1} new` : index + 1));
  }));
}

function drawScores(view) {
  const row = (title, [mine, theirs], name) =>
    el("tr", { class: name }, el("th", {}, title), el("td", {}, points(mine)), el("td", {}, points(theirs)));
  const now = view.expedition_scores.map((scores) => scores.reduce((a, b) => a + b));
  const rounds = [...view.finished_rounds.map((round) => round.score), ...(view.done ? [] : [now])];
  put($("scores"), el("table", {},
    el("tr", {}, el("th", {}, view.rounds > 1 ? `Round ${view.round} of ${view.rounds}` : "One round"), el("th", {}, "You"), el("th", {}, "They")),
    view.rounds > 1 && rounds.map((score, i) => row(`Round ${i + 1}`, score, "round")),
    row("Score", view.score, "total")));
}

function drawOpponent(view, last) {
  const drew = last && (last.drawn ? ["took ", chip(last.drawn), " from its pile"] : "drew from the deck");
  put($("opponent"),
    el("h2", {}, view.opponent),
    el("p", { id: "last-move" }, last ? [last.to === "expedition" ? "Played " : "Discarded ", chip(last.card), " and ", drew] : "No move yet this round"),
    el("p", { id: "known" }, "Known in their hand: ", view.opponent_known.length ? view.opponent_known.map(chip) : "none"));
}
