// The analysis board: any game step by step with the coach's review, other moves to try, and mistakes as puzzles.

import { guarded } from "../api.js";
import { $, button, el, keepingFocus, put } from "../dom.js";
import { edit } from "../follow/setup.js";
import { ask, askForGame, go, leavePosition } from "../table/asking.js";
import { drawTable } from "../table/board.js";
import { moveWords, turnWords } from "../table/cards.js";
import { Choice } from "../table/choice.js";
import { showPlayOn } from "../table/sheets.js";
import { verdict } from "../table/summary.js";
import { loss, positionOf, sameMove, suggestion, suggestions, thinking } from "./advice.js";
import { chart } from "./chart.js";

const AT_ONCE = 2; // decisions that the coach is asked about
const SHOWN_MISTAKES = 5;

let game, steps;
let decisions; // by the number of turns before each
let turn, choice;
let advice; // at the game's end, if the player is to move there
let tried; // a move of the player's own, and its value once that has come
let puzzle; // {rows, index, revealed}, or null

export async function open(name, at) {
  const whole = await ask(`games/${name}/steps`);
  ({ game, steps } = whole);
  decisions = new Map(whole.decisions.map((row) => [row.turn - 1, row]));
  step(Number(at) || 0);
  const waiting = mine().filter((before) => !decisions.has(before));
  await Promise.all(Array.from({ length: AT_ONCE }, () => evaluate(waiting)));
}

const mine = () => steps.slice(0, -1).filter((view) => view.my_turn).map((view) => view.turn);
const evaluated = () => [...decisions.values()].sort((a, b) => a.turn - b.turn);
const mistakes = () => evaluated().filter((row) => row.verdict === "mistake").sort((a, b) => b.cost - a.cost);

/** The decision in view goes first. Leaving the game abandons the request, and with it this loop. */
async function evaluate(waiting) {
  while (waiting.length) {
    const [before] = waiting.splice(Math.max(0, waiting.indexOf(turn)), 1);
    decisions.set(before, await askForGame(`games/${game.name}/review/${before + 1}?at=${game.at}`));
    if (before === turn) draw();
    else drawProgress();
  }
}

function step(to, asPuzzle = null) {
  leavePosition();
  [turn, puzzle, tried, advice] = [Math.max(0, Math.min(Math.round(to), game.turn)), asPuzzle, null, null];
  const view = steps[turn];
  choice = new Choice(view.hand, view.legal, draw, attempt);
  draw();
  $("side").scrollTop = 0;
  if (turn === game.turn && view.my_turn) advise();
  history.replaceState(null, "", `#${game.name}/review/${turn}`);
}

const advise = guarded(async () => {
  advice = await ask("advice", { position: positionOf(steps[turn]) });
  draw();
});

const attempt = guarded(async (move) => {
  const known = (decisions.get(turn)?.ranked ?? advice?.moves)?.find((row) => sameMove(row.move, move));
  const own = (tried = { move, row: known });
  choice.pick(null);
  $("side").scrollTop = 0;
  own.row ??= (await ask("advice", { position: positionOf(steps[turn]), move })).idea;
  if (puzzle && tried === own && own.row.verdict !== "worse") puzzle.revealed = true;
  draw();
});

function pose(rows, index) {
  if (index < rows.length) step(rows[index].turn - 1, { rows, index, revealed: false });
  else step(turn);
}

function nextMistake() {
  const turns = evaluated().filter((row) => row.verdict === "mistake").map((row) => row.turn - 1);
  if (turns.length) step(turns.find((before) => before > turn) ?? turns[0]);
}

function outcome() {
  if (!tried.row) return thinking();
  const { row } = tried;
  const words = { best: "The coach's own move.", close: `Close to the best: ${loss(row)}.`, worse: `Worse than the best: ${loss(row)}.` };
  const heading = !puzzle ? "Your try" : row.verdict === "worse" ? "Not yet" : "Solved";
  return el("div", { id: "tried" }, el("h3", {}, heading), el("p", {}, words[row.verdict]), suggestion(row));
}

function decision() {
  const [view, row] = [steps[turn], decisions.get(turn)];
  if (puzzle && !puzzle.revealed) return el("p", {}, "You made a mistake here. Find a better move, and make it on the board.");
  if (view.done) return el("p", {}, verdict(view));
  if (!view.my_turn) return el("p", {}, turn < game.turn ? ["Next, they ", turnWords(steps[turn + 1].recent.at(-1)), "."] : view.hand.length ? "It is their turn. The coach advises once they have moved." : "The game goes no further yet.");
  if (turn === game.turn) return advice ? suggestions(advice.moves) : thinking();
  const chosen = el("p", {}, "You chose to ", moveWords(steps[turn + 1].recent.at(-1)), ".");
  if (!row) return [chosen, thinking()];
  return [chosen, el("p", { class: row.verdict }, {
    best: "The coach would do the same.",
    close: "That is close to the coach's move.",
    mistake: [`A mistake: ${loss(row)}. Better: `, moveWords(row.better), "."],
  }[row.verdict]), row.verdict !== "best" && el("p", { class: "facts" }, el("b", {}, "On yours: "), row.facts.join(" ")), suggestions(row.ranked)];
}

function progress() {
  const [rows, total] = [evaluated(), mine().length];
  return [
    chart(rows, game.turn, game.finished_rounds.map((round) => round.turn), turn, (row) => step(row.turn - 1)),
    rows.length < total && el("progress", { value: rows.length, max: total, "aria-label": `${rows.length} of ${total} decisions evaluated` }),
  ];
}

function overview() {
  const count = (name) => evaluated().filter((row) => row.verdict === name).length;
  return [
    el("h3", {}, `${decisions.size} of ${mine().length} decisions evaluated`),
    el("p", {}, `The coach's own move: ${count("best")}. Close: ${count("close")}. Mistakes: ${count("mistake")}.`),
    el("ol", { id: "mistakes" }, mistakes().slice(0, SHOWN_MISTAKES).map((row) => el("li", {},
      button(`mistake-${row.turn}`, `Turn ${row.turn}`, () => step(row.turn - 1)), " Better: ", moveWords(row.better), el("small", {}, `Yours: ${loss(row)}`)))),
    el("p", { class: "quiet" }, "Moves are evaluated only on what you could know. Close means within the noise; ± is one standard error."),
  ];
}

/** Only what a new verdict changes, so that a click on the board is not lost under a redraw. */
function drawProgress() {
  if (!$("progress")) return;
  put($("progress"), progress());
  keepingFocus(() => put($("overview"), overview()));
  $("puzzles").disabled = !mistakes().length;
}

function controls() {
  if (puzzle) {
    const { rows, index } = puzzle;
    return [
      button("reveal", "Show the answer", () => draw(puzzle.revealed = true), { disabled: puzzle.revealed }),
      button("next-puzzle", "Next puzzle", () => pose(rows, index + 1), { disabled: index + 1 === rows.length }),
      button("leave-puzzles", "Done", () => step(turn)),
    ];
  }
  const view = steps[turn];
  const to = (id, text, target, title) => button(id, text, () => step(target), { disabled: target < 0 || target > game.turn || target === turn, title, "aria-label": title });
  return [
    to("first", "«", 0, "The start (Home)"), to("previous", "‹", turn - 1, "A turn back (←)"),
    to("next", "›", turn + 1, "A turn on (→)"), to("last", "»", game.turn, "The end (End)"),
    button("puzzles", "Puzzles", () => pose(mistakes(), 0), { disabled: !mistakes().length, title: "Your mistakes, to play again" }),
    button("play-on", "Play on", guarded(() => showPlayOn(game, view)), { disabled: view.done || !view.hand.length, title: "From here, against the agent" }),
    button("edit", "Edit", () => edit(view), { title: "Set up a position from this one" }),
    button("leave-review", "Exit", () => go(game.name), { title: "Back to the game" }),
  ];
}

function draw() {
  const view = steps[turn];
  const reviewing = !puzzle && mine().length > 0;
  const next = turn < game.turn ? `Turn ${turn + 1} of ${game.turn}` : view.done ? "The end" : `Turn ${turn + 1}`;
  drawTable(view, choice, {
    mode: "review",
    state: view.my_turn ? "mine" : "theirs",
    whole: game,
    hint: puzzle && !puzzle.revealed ? null : decisions.get(turn)?.better ?? advice?.move,
    title: puzzle ? `Puzzle ${puzzle.index + 1} of ${puzzle.rows.length}` : next,
    prompt: choice.card ? choice.prompt(view.deck) : view.my_turn ? "Pick a card to try a move." : !view.done && "Their turn.",
    controls: controls(),
    side: [
      tried && outcome(),
      reviewing && el("div", { id: "progress" }, progress()),
      el("div", { id: "decision" }, decision()),
      reviewing && el("div", { id: "overview" }, overview()),
    ],
  });
}

export const keys = () => ({
  ...choice.keys(),
  ...(puzzle ? {} : {
    ARROWLEFT: () => step(turn - 1),
    ARROWRIGHT: () => step(turn + 1),
    HOME: () => step(0),
    END: () => step(game.turn),
    M: nextMistake,
  }),
});
