// Following a game at a real table. Each turn becomes a line of the log, which the server reads again whole.

import { abandoned, guarded, report } from "../api.js";
import { $, button, el } from "../dom.js";
import { recall, remember } from "../memory.js";
import { adviceOn, suggestions, thinking } from "../coach/advice.js";
import { ask, change, go, leavePosition } from "../table/asking.js";
import { drawTable } from "../table/board.js";
import { chip, colours, fits, inOrder } from "../table/cards.js";
import { Choice } from "../table/choice.js";
import { downloads } from "../table/files.js";
import { selectLine, showPlayOn, showSheet } from "../table/sheets.js";
import { showRoundEnd, showSummary, verdict } from "../table/summary.js";
import { allBut, picker, without } from "./picker.js";

const HAND_SIZE = 8;
const written = ({ text, remark }) => `${text}  ${remark}`.trim();
const logOf = (lines) => lines.map(written).join("\n");

let game; // as it stands
let view; // the same, or the table before a line that is being corrected
let line; // the index of the line being entered
let dealing; // the cards of a hand being entered, or null
let mine, choice, advice, busy;

export function open(next) {
  game = next;
  history.replaceState(null, "", `#${game.name}`); // A position becomes a game, with a name of its own, at its first edit.
  const begun = recall("hand being entered");
  enter(game, game.lines.length, game.hand.length || game.done ? null : begun?.of === place() ? begun.cards : []);
  guarded(showRoundEnd)(game);
}

const place = () => `${game.name} ${game.at}`;

function deal(cards) {
  dealing = cards;
  if (!correcting()) remember("hand being entered", { of: place(), cards });
  draw();
}

function enter(table, index, hand, myTurn = table.my_turn) {
  leavePosition();
  [view, line, dealing, mine, advice, busy] = [table, index, hand, myTurn, null, false];
  const moves = dealing || view.done ? [] : legal();
  choice = new Choice(mine ? view.hand : [], moves, picked, (move) => record(move));
  choice.theirs = !mine;
  draw();
}

/** The player's own draw from the deck is entered by its card, unless it is the last. */
function legal() {
  const theirs = [...view.opponent_known, ...(view.opponent_known.length < HAND_SIZE ? view.unseen : [])];
  const sources = [...(mine && view.deck > 1 ? ["card"] : ["deck"]), ...colours(view).filter((_, i) => view.piles[i].length)];
  return [...new Set(mine ? view.hand : theirs)].flatMap((card) =>
    (fits(mine ? view.mine : view.theirs, card) ? ["expedition", "discard"] : ["discard"]).flatMap((to) =>
      sources.filter((draw) => to !== "discard" || draw !== card[0]).map((draw) => ({ card, to, draw }))));
}

function picked() {
  if (choice.card && !choice.to && !choice.allows({ to: "expedition" })) choice.to = "discard"; // saves a tap
  draw();
}

function record({ card, to, draw }, drawn = "") {
  const placed = `${mine ? "I" : "they"} ${to === "expedition" ? "play" : "discard"} ${card}`;
  return write(`${placed}, ${draw === "deck" ? `draw ${drawn}` : `take ${draw}`}`);
}

/** A line that is entered again keeps its remark. */
function write(text, index = line) {
  const lines = [...game.lines];
  lines[index] = { remark: "", ...lines[index], text };
  return rewrite(logOf(lines));
}

const correcting = () => line < game.lines.length;
const rewrite = (log) => send("log", log);

/** Before a round's first turn, the log says who starts. A turn that is corrected says so itself. */
function letOtherStart() {
  if (correcting()) return enter(view, line, null, !mine);
  const index = game.lines.findIndex(({ key }) => key === "mover");
  return write(`mover: ${mine ? "they" : "I"}`, index < 0 ? line : index);
}

async function send(what, log) {
  if (busy) return;
  leavePosition();
  [busy, choice.legal] = [true, []];
  draw();
  try {
    const [before, next] = [game, await change(game, what, { log })];
    $("sheet").close();
    remember("hand being entered", null);
    open(next);
    if (before.done || !game.done) return;
    review();
    showSummary(game, true);
  } catch (error) {
    if (abandoned(error)) return;
    open(error.status === 409 ? await ask(`games/${game.name}`).catch(() => game) : game);
    if (error.status === 400 && log !== undefined) showText(log, error.message);
    else report(error);
  }
}

function tap(card) {
  if (dealing) deal([...dealing, card]);
  else if (mine) record({ card: choice.card, to: choice.to, draw: "deck" }, card);
  else choice.pick(null, card);
}

/** While a hand is entered: the cards that could still join it. */
const free = () => allBut(view, [...dealing, ...view.mine, ...view.theirs, ...view.discards, ...view.opponent_known]);

function can(card) {
  if (busy) return false;
  if (dealing) return dealing.length < HAND_SIZE && free().includes(card);
  return mine ? choice.canDraw("card") && view.unseen.includes(card) : choice.allows({ card });
}

const correct = guarded(async (index) => {
  $("sheet").close();
  const { turn, key, text } = game.lines[index];
  const table = (await ask(`games/${game.name}/steps`)).steps[turn];
  enter(table, index, key === "hand" ? table.hand : null, text.startsWith("I "));
});

function showLog() {
  const rows = game.lines.map(({ turn, key, text, remark }, index) => {
    const aside = remark && el("span", { class: "quiet" }, ` ${remark}`);
    if (key !== "hand" && key !== "turn") return aside || null;
    return button(`line-${index}`, [key === "hand" ? text : `${turn + 1}. ${text}`, aside], () => correct(index));
  });
  const dropped = game.dropped.length > 0 && el("details", { id: "dropped" }, el("summary", {}, "Versions that you undid"),
    game.dropped.map((log) => button(null, `Bring back the log that ends: ${log.trim().split("\n").at(-1)}`, () => rewrite(log))).reverse());
  showSheet("The log", [el("p", {}, "Tap a line to enter it again. The later ones stay."), el("div", { id: "lines" }, rows.reverse(), dropped)],
    [button("edit-text", "Edit as text", () => showText(`${logOf(game.lines)}\n`)), downloads(game)]);
}

function showText(log, problem) {
  const text = el("textarea", { id: "log-text", spellcheck: "false", autocapitalize: "off", "aria-label": "The log" }, log);
  showSheet("The log", [problem && el("p", { role: "alert" }, `Nothing is changed yet: ${problem}`), text],
    button("apply", "Apply", () => rewrite(text.value), { class: "primary" }));
  selectLine(text, problem);
}

const advise = guarded(async () => {
  if (busy || !mine || dealing || view.done) return;
  if (advice) return enter(view, line, null, mine);
  advice = {};
  draw();
  advice = await adviceOn(view);
  draw();
});

const canUndo = () => !busy && (game.can_undo || dealing?.length > 0);
const canRedo = () => !busy && game.can_redo && !correcting();
const redo = () => canRedo() && send("log/redo");

/** What is half entered is taken back before anything that the log holds. */
function undo() {
  if (busy) return;
  if (correcting()) open(game);
  else if (dealing?.length) deal(dealing.slice(0, -1));
  else if (game.can_undo) send("log/undo");
}

const review = () => go(`${game.name}/review`);

function prompt() {
  if (view.done) return [verdict(view), " ", button("open-summary", "Result", () => showSummary(view))];
  if (dealing) {
    const ready = button("hand-done", "That is my hand", () => write(`hand: ${dealing.join(" ")}`), { class: "primary" });
    const paste = !game.turn && !dealing.length && button("paste-log", "Paste a log", () => showText(`${logOf(game.lines)}\n`));
    return dealing.length < HAND_SIZE ? [`Tap your hand in the grid: ${HAND_SIZE - dealing.length} to go. `, paste] : ready;
  }
  const back = button("cancel", "Put it back", () => choice.pick(null));
  if (choice.to) return [mine && view.deck > 1 ? "Tap the card you drew, or a pile. " : "Tap the deck, or a pile. ", back];
  if (choice.card) return [chip(choice.card), ` Tap ${mine ? "your" : "their"} expedition, or the pile.`];
  const opening = view.recent.at(-1)?.round !== view.round;
  return [mine ? "Tap your card. " : "Tap their card in the grid. ",
    opening && button("other-starts", mine ? "They start" : "I start", letOtherStart)];
}

function draw() {
  const table = dealing ? { ...view, hand: inOrder(dealing), unseen: free() } : view;
  const grid = picker(table, { can, tap, untap: dealing && !busy && ((card) => deal(without(dealing, card))), marked: dealing ?? (mine ? [] : choice.card ? [choice.card] : view.opponent_known) });
  drawTable(table, choice, {
    mode: "follow",
    state: busy ? "waiting" : view.done ? "done" : dealing ? "dealing" : mine ? "mine" : "theirs",
    whole: game,
    hint: advice?.move,
    title: correcting() ? `Correcting ${dealing ? "the hand" : `turn ${view.turn + 1}`}` : (game.done && game.opponent) || `Following: turn ${view.turn + 1}`,
    prompt: prompt(),
    side: advice && !choice.to ? (advice.moves ? suggestions(advice.moves) : thinking(advice.error)) : grid,
    controls: [
      correcting() ? button("stop-correcting", "Cancel", () => open(game)) : button("undo", "Undo", undo, { disabled: !canUndo(), title: "Take back your last edit (U)" }),
      button("redo", "Redo", redo, { disabled: !canRedo(), title: "Make it again (Shift+U)" }),
      button("hint", advice ? "Cards" : "Advice", advise, { disabled: busy || !mine || Boolean(dealing) || view.done, title: "Ask the coach (H)" }),
      button("open-log", "Log", showLog, { title: "Correct a slip, or save the log (L)" }),
      button("analyse", "Review", review, { disabled: !game.turn && !game.hand.length }),
      button("play-on", "Play on", guarded(() => showPlayOn(game, view)), { disabled: Boolean(dealing) || view.done, title: "Against the agent" }),
    ],
  });
}

export const keys = (event) => ({ ...(mine ? choice.keys() : withoutHand()), U: () => event.repeat || (event.shiftKey ? redo() : undo()), H: advise, L: showLog, A: review });

function withoutHand() {
  const { ARROWLEFT, ARROWRIGHT, ...others } = choice.keys();
  return others;
}
