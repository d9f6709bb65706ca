// The flow of a Lost Cities game: picking a move, sending it, and waiting for the answer.

import { api, report } from "./api.js";
import { drawTable } from "./board.js";
import { COLOURS, chip, moveWords } from "./cards.js";
import { $, el, keepingFocus, percent, put, signed } from "./dom.js";
import { showReview } from "./review.js";
import { showSummary, verdict } from "./summary.js";

const PAUSE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450; // ms, so that a reply can be followed
let view = null;
let choice = {};
let advice = null;
let busy = false;

export async function open(next) {
  history.replaceState(null, "", `#${next.name}`);
  view = null;
  await send(async () => next);
}

/** Run a request that returns a view, then let the opponent move for as long as it is their turn. */
async function send(request) {
  if (busy) return;
  busy = true;
  try {
    await show(await request());
    while (!view.done && !view.my_turn) {
      const pause = new Promise((resolve) => setTimeout(resolve, PAUSE));
      await show((await Promise.all([post("reply"), pause]))[0]);
    }
  } catch (error) {
    busy = false;
    if (error.status === 409) await resume();
    report(error);
  }
  busy = false;
  if (view) draw();
}

const post = (what, body = {}) => api(`games/${view.name}/${what}`, { turn: view.turn, ...body });
const resume = () => send(() => api(`games/${view.name}`));
const summary = () => showSummary(view, () => showReview(view));

async function show(next) {
  const ended = view && next.finished_rounds.length > view.finished_rounds.length;
  [view, choice, advice] = [next, {}, null];
  draw();
  if (ended && view.done) summary();
  else if (ended) await summary();
}

function prompt() {
  const button = (id, text, onclick) => el("button", { id, onclick }, text);
  const card = view.hand[choice.index];
  if (view.done) return [verdict(view), " ", button("open-summary", "Result and review", summary)];
  if (!view.my_turn) return busy ? "The opponent is thinking…" : button("retry", "Carry on", resume);
  if (choice.to) return [view.deck === 1 ? "Draw: the deck's last card ends the round. " : "Now draw a card. ", button("cancel", "Put it back", () => actions.pick(null))];
  if (!card) return "Your turn: pick a card.";
  const playable = view.legal.some((move) => move.card === card && move.to === "expedition");
  return playable ? ["Play ", chip(card), " on your expedition, or discard it."] : [chip(card), " can only be discarded."];
}

function draw() {
  keepingFocus(() => {
    drawTable(view, choice, advice?.move, actions);
    put($("prompt"), prompt());
  });
  $("lostcities").dataset.state = view.done ? "done" : view.my_turn && !busy ? "mine" : "waiting";
  $("lostcities").dataset.turn = view.turn;
  $("undo").disabled = busy || !view.can_undo;
  $("hint").disabled = busy || !view.my_turn;
  $("advice").hidden = !advice;
  if (advice) {
    put($("advice"), el("h2", {}, "The coach suggests"), el("ol", {}, advice.moves.slice(0, 3).map((row) =>
      el("li", {}, moveWords(row.move), el("small", {},
        `${row.verdict}: ${percent(row.win_chance)} to win, round ${signed(row.margin, 1)} ±${row.margin_error.toFixed(1)}`)))));
  }
}

const legal = (part) => view.legal.some((move) =>
  Object.entries({ card: view.hand[choice.index], ...part }).every(([key, value]) => move[key] === value));

export const actions = {
  pick(index) {
    if (!view.my_turn || busy) return;
    choice = index === null ? {} : { index };
    draw();
  },
  place(to) {
    if (busy || !legal({ to })) return;
    choice.to = to;
    draw();
    $("deck").focus({ preventScroll: true });
  },
  draw(source) {
    if (!choice.to || !legal({ to: choice.to, draw: source })) return;
    send(() => post("move", { move: { card: view.hand[choice.index], to: choice.to, draw: source } }));
  },
  undo() {
    if (view.can_undo) send(() => post("undo"));
  },
  async hint() {
    if (!view.my_turn || busy) return;
    const asked = view;
    const answer = await api(`games/${view.name}/hint`).catch(report);
    if (!answer || view !== asked) return;
    [advice, choice] = [answer, { index: view.hand.indexOf(answer.move.card) }];
    draw();
  },
};

/** Returns whether the key meant something. */
export function press(key) {
  if (!view) return false;
  const size = view.hand.length;
  const keys = {
    ARROWLEFT: () => actions.pick(((choice.index ?? 0) + size - 1) % size),
    ARROWRIGHT: () => actions.pick(((choice.index ?? -1) + 1) % size),
    ESCAPE: () => actions.pick(null),
    E: () => actions.place("expedition"),
    ARROWDOWN: () => actions.place("expedition"),
    X: () => actions.place("discard"),
    ARROWUP: () => actions.place("discard"),
    D: () => actions.draw("deck"),
    U: actions.undo,
    H: actions.hint,
  };
  for (const colour of Object.keys(COLOURS)) keys[colour] = () => actions.draw(colour);
  for (let index = 0; index < size; index++) keys[index + 1] = () => actions.pick(index);
  keys[key]?.();
  return key in keys;
}
