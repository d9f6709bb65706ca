// A game against the agent: picking a move, sending it, and waiting for the answer.

import { abandoned, guarded, report } from "../api.js";
import { button } from "../dom.js";
import { suggestions, thinking } from "../coach/advice.js";
import { ask, change, go, leavePosition, staying } from "./asking.js";
import { drawTable } from "./board.js";
import { Choice } from "./choice.js";
import { showSave } from "./files.js";
import { showRoundEnd, showSummary, verdict } from "./summary.js";

const PAUSE = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450; // ms, so that a reply can be followed
let view, choice, advice, canRedo;
let busy = false; // while a change is on its way, or the opponent is to move

export function open(first) {
  [canRedo, busy] = [false, true];
  show(first);
  return advance(async () => first);
}

/** Show the view that a request returns, then let the opponent move for as long as it is their turn. */
async function advance(request) {
  leavePosition();
  [busy, choice.legal, advice] = [true, [], null];
  draw();
  let failure = null;
  try {
    await arrive(await request().catch((error) => catchUp(error, () => (failure = error))));
    canRedo = (await ask(`games/${view.name}/redo`)).turns > 0;
    while (!view.done && !view.my_turn) {
      const pause = new Promise((resolve) => setTimeout(resolve, PAUSE));
      await arrive((await staying(Promise.all([change(view, "reply").catch(catchUp), pause])))[0]);
    }
  } catch (error) {
    if (abandoned(error)) return;
    failure = error;
  }
  busy = false;
  show(view);
  if (failure) report(failure);
}

/** The game has moved on without this page. If only the opponent's reply was quicker, nobody needs telling. */
function catchUp(error, tell) {
  if (error.status !== 409) throw error;
  tell?.();
  return current();
}

const current = () => ask(`games/${view.name}`);
const send = (what, body) => busy || advance(() => change(view, what, body));

async function arrive(next) {
  const ended = next.done && !view.done;
  show(next);
  if (ended) showSummary(view, true);
  await showRoundEnd(view);
}

function show(next) {
  [view, advice] = [next, null];
  choice = new Choice(view.hand, busy ? [] : view.legal, draw, (move) => send("move", { move }));
  draw();
}

/** The hint lights up a move, until it is asked for again. It never touches the card that the player has picked. */
const hint = guarded(async () => {
  if (busy || !view.my_turn || (advice && !advice.moves)) return;
  advice = advice ? null : {};
  draw();
  if (!advice) return;
  try {
    advice = await ask(`games/${view.name}/hint?at=${view.at}`);
    draw();
  } catch (error) {
    if (!abandoned(error)) await advance(() => Promise.reject(error));
  }
});

const undo = () => view.can_undo && send("undo");
const redo = () => canRedo && send("redo");
const review = () => go(`${view.name}/review`);

function prompt() {
  if (view.done) return [verdict(view), " ", button("open-summary", "Result", () => showSummary(view))];
  if (!view.my_turn) return busy ? "The opponent is thinking…" : button("retry", "Carry on", () => advance(current));
  return choice.card ? choice.prompt(view.deck) : "Your turn: pick a card.";
}

function draw() {
  drawTable(view, choice, {
    mode: "table",
    state: busy ? "waiting" : view.done ? "done" : view.my_turn ? "mine" : "waiting",
    hint: advice?.move,
    title: view.opponent,
    prompt: prompt(),
    side: advice && (advice.moves ? suggestions(advice.moves) : thinking()),
    controls: [
      button("undo", "Undo", undo, { disabled: busy || !view.can_undo, title: "Take back your last move (U)" }),
      button("redo", "Redo", redo, { disabled: busy || !canRedo, title: "Make it again (Shift+U)" }),
      button("hint", advice?.moves ? "Hide hint" : "Hint", hint, { disabled: busy || !view.my_turn, title: "Light up a good move (H)" }),
      button("analyse", "Review", review, { title: "Step through the game (A)" }),
      button("open-save", "Save", () => showSave(view)),
    ],
  });
}

export const keys = (event) => ({ ...choice.keys(), U: () => event.repeat || (event.shiftKey ? redo() : undo()), H: hint, A: review });
