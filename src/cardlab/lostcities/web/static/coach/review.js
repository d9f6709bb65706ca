// The analysis board: any game step by step with the coach's review, other moves to try, and mistakes as puzzles.
// Its address is NAME/review for the result, NAME/review/TURN for a step, and NAME/review/TURN/puzzle.

import { guarded } from "../api.js";
import { $, button, el } from "../dom.js";
import { edit } from "../follow/setup.js";
import { recall, remember } from "../memory.js";
import { ask, askForGame, go, leavePosition, patiently } from "../table/asking.js";
import { drawTable } from "../table/board.js";
import { moveWords, turnWords } from "../table/cards.js";
import { Choice } from "../table/choice.js";
import { showPlayOn } from "../table/sheets.js";
import { stepButtons, stepKeys } from "../table/stepping.js";
import { verdict } from "../table/summary.js";
import { adviceOn, facts, loss, refusal, sameMove, suggestion, suggestions, thinking } from "./advice.js";
import { chart } from "./chart.js";
import { mistakesIn, result } from "./result.js";

const AT_ONCE = 2; // decisions that the coach is asked about

let game, steps, luck;
let decisions; // by the number of turns before each
let failure; // why the review cannot go on
let turn, choice;
let atResult; // until the player takes a step, the result stands above the decision in view
let advice; // at the game's end, if the player is to move there
let tried; // a move of the player's own, and its value or an error once that has come
let puzzle; // {rows, index, back, revealed, move}, or null; a row is a {game, turn}, and `back` is where Done leads

export async function open(name, at, part) {
  const whole = await patiently(ask, `games/${name}/steps`);
  ({ game, steps } = whole);
  [decisions, luck, failure] = [new Map(whole.decisions.map((row) => [row.turn - 1, row])), null, null];
  if (part === "puzzle" && mine().includes(Number(at))) resumePuzzle(Number(at));
  else step(at ? Number(at) || 0 : null);
  const waiting = mine().filter((before) => !decisions.has(before));
  await Promise.all([mine().length && findLuck(), ...Array.from({ length: AT_ONCE }, () => evaluate(waiting))]).catch((error) => {
    failure = refusal(error).error;
    waiting.length = 0;
    draw();
  });
}

const mine = () => steps.slice(0, -1).filter((view) => view.my_turn).map((view) => view.turn);
const evaluated = () => [...decisions.values()].sort((a, b) => a.turn - b.turn);
const mistakes = () => mistakesIn(evaluated());

async function findLuck() {
  luck = await patiently(askForGame, `games/${game.name}/luck?at=${game.at}`);
  draw();
}

/** The decision in view goes first. Leaving the game abandons the request, and with it this loop. */
async function evaluate(waiting) {
  while (waiting.length) {
    const [before] = waiting.splice(Math.max(0, waiting.indexOf(turn)), 1);
    decisions.set(before, await patiently(askForGame, `games/${game.name}/review/${before + 1}?at=${game.at}`));
    draw();
  }
}

/** Show the table after so many turns. With null, show the result. */
function step(to, asPuzzle = null) {
  leavePosition();
  [turn, atResult, puzzle, tried, advice] = [Math.max(0, Math.min(Math.round(to ?? 0), game.turn)), to === null, asPuzzle, null, null];
  const view = steps[turn];
  choice = new Choice(view.hand, view.legal, draw, attempt);
  draw();
  $("side").scrollTop = 0;
  if (turn === game.turn && view.my_turn) advise();
  history.replaceState(null, "", `#${game.name}/review${atResult ? "" : `/${turn}`}${puzzle ? "/puzzle" : ""}`);
}

const advise = guarded(async () => {
  advice = await adviceOn(steps[turn]);
  draw();
});

const attempt = guarded(async (move) => {
  const known = (decisions.get(turn)?.ranked ?? advice?.moves)?.find((row) => sameMove(row.move, move));
  const own = (tried = { move, idea: known });
  if (puzzle) notePuzzle({ move });
  choice.pick(null);
  $("side").scrollTop = 0;
  if (!known) ({ idea: own.idea, error: own.error } = await adviceOn(steps[turn], move));
  if (puzzle && tried === own && own.idea && own.idea.verdict !== "worse") notePuzzle({ revealed: true });
  draw();
});

/** Go to one of a list of mistakes, which may be of several games, and ask for a better move. */
export function pose(rows, index, back) {
  remember("puzzle", { rows, index, back });
  go(`${rows[index].game}/review/${rows[index].turn - 1}/puzzle`);
}

/** An address that this tab has not posed, such as a bookmark, is a list of one. */
function resumePuzzle(before) {
  const [kept, row] = [recall("puzzle"), { game: game.name, turn: before + 1 }];
  const isKept = kept?.rows[kept.index].game === row.game && kept.rows[kept.index].turn === row.turn;
  step(before, isKept ? kept : { rows: [row], index: 0 });
  if (puzzle.move) attempt(puzzle.move);
}

const notePuzzle = (news) => remember("puzzle", Object.assign(puzzle, news));

function nextMistake() {
  const turns = mistakes().map((row) => row.turn - 1).sort((a, b) => a - b);
  if (turns.length) step(turns.find((before) => atResult || before > turn) ?? turns[0]);
}

function outcome() {
  const { idea, error } = tried;
  if (!idea) return thinking(error);
  const words = {
    best: "The coach's own move.",
    close: "Close to the best: the coach cannot tell them apart.",
    worse: `Worse than the best: it gives up ${loss(idea.margin_loss, idea.win_chance_loss)}.`,
  };
  const heading = !puzzle ? "Your try" : idea.verdict === "worse" ? "Not yet" : "Solved";
  return el("div", { id: "tried" }, el("h3", {}, heading), el("p", {}, words[idea.verdict]), suggestion(idea));
}

function decision() {
  const [view, row] = [steps[turn], decisions.get(turn)];
  if (puzzle && !puzzle.revealed) return el("p", {}, "You made a mistake here. Find a better move, and make it on the board.");
  if (view.done) return el("p", {}, verdict(view));
  if (!view.my_turn) return el("p", {}, turn < game.turn ? ["Next, they ", turnWords(steps[turn + 1].recent.at(-1)), "."] : view.hand.length ? "It is their turn. The coach advises once they have moved." : "The game goes no further yet.");
  if (turn === game.turn) return advice?.moves ? suggestions(advice.moves) : thinking(advice?.error);
  const chosen = el("p", {}, "You chose to ", moveWords(steps[turn + 1].recent.at(-1)), ".");
  if (!row) return [chosen, thinking(failure)];
  return [chosen, el("p", { class: row.verdict }, {
    best: "The coach would do the same.",
    close: "That is close to the coach's move.",
    mistake: [`A mistake: it gave up ${loss(row.points_lost, row.win_chance_lost)}. Better: `, moveWords(row.better), "."],
  }[row.verdict]), row.verdict !== "best" && el("p", { class: "facts" }, el("b", {}, "On yours: "), facts(row)), suggestions(row.ranked)];
}

const chances = () => chart(evaluated(), game.turn, game.finished_rounds.map((round) => round.turn), turn, (row) => step(row.turn - 1));

function overview() {
  const [rows, total] = [evaluated(), mine().length];
  return [
    failure ? thinking(failure) : rows.length < total && el("progress", { value: rows.length, max: total, "aria-label": `${rows.length} of ${total} decisions evaluated` }),
    result(rows, total, luck, (row) => step(row.turn - 1)),
  ];
}

function controls() {
  const view = steps[turn];
  const playOn = button("play-on", "Play on", guarded(() => showPlayOn(game, view, tried?.move)), { disabled: view.done || !view.hand.length, title: "From here, against the agent" });
  if (puzzle) {
    const { rows, index, back } = puzzle;
    return [
      button("reveal", "Show the answer", () => draw(notePuzzle({ revealed: true })), { disabled: puzzle.revealed }),
      button("next-puzzle", "Next puzzle", () => pose(rows, index + 1, back), { disabled: index + 1 === rows.length }),
      playOn,
      button("leave-puzzles", "Done", () => (back ? go(back) : step(turn))),
    ];
  }
  const none = !mistakes().length;
  return [
    stepButtons(turn, game.turn, step),
    button("next-mistake", "Next mistake", nextMistake, { disabled: none, title: "Go to your next mistake (M)" }),
    button("puzzles", "Puzzles", () => pose(mistakes().map((row) => ({ game: game.name, turn: row.turn })), 0), { disabled: none, title: "Your mistakes, to play again" }),
    playOn,
    button("edit", "Edit", () => edit(view), { title: "Set up a position from this one" }),
    button("leave-review", "Exit", () => go(game.name), { title: "Back to the game" }),
  ];
}

function draw() {
  const view = steps[turn];
  const reviewing = !puzzle && mine().length > 0;
  const next = turn < game.turn ? `Turn ${turn + 1} of ${game.turn}` : view.done ? "The end" : `Turn ${turn + 1}`;
  const summary = reviewing && el("div", { id: "overview" }, overview());
  const here = [reviewing && el("div", { id: "chances" }, chances()), el("div", { id: "decision" }, decision())];
  drawTable(view, choice, {
    mode: "review",
    state: view.my_turn ? "mine" : "theirs",
    whole: game,
    hint: puzzle && !puzzle.revealed ? null : decisions.get(turn)?.better ?? advice?.move,
    title: puzzle ? `Puzzle ${puzzle.index + 1} of ${puzzle.rows.length}` : next,
    prompt: choice.card ? choice.prompt(view.deck) : view.my_turn ? "Pick a card to try a move." : !view.done && "Their turn.",
    controls: controls(),
    side: [tried && outcome(), atResult ? [summary, here] : [here, summary]],
  });
}

export const keys = () => ({ ...choice.keys(), ...(!puzzle && { ...stepKeys(turn, game.turn, step), M: nextMistake }) });
