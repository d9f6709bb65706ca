// The blackjack tab. It has two variants, each with its own route and tally: hit or stay, and the casino's game.

import { api, report } from "./api.js";
import * as casino from "./casino.js";
import { $, classes, el, keepingFocus, points, put, signed } from "./dom.js";
import { drawFelt } from "./felt.js";

const KEYS = { hit: "H", stay: "S", double: "X", split: "P", surrender: "R", deal: "D" };
const REST = 350; // ms for which the buttons ignore a click, so that a double click is one action
const MOVED_ON = "Play had moved on, perhaps in another tab, so nothing was done. This is the hand now.";
let variant = "blackjack";
let view = null;
let asking = null; // the request whose answer is awaited; any other's is dropped
let resting = false;

export async function open(address = "") {
  variant = address.endsWith("/casino") ? "casino" : "blackjack";
  view = null;
  for (const name of ["blackjack", "casino"]) $(`variant-${name}`).setAttribute("aria-pressed", name === variant);
  for (const part of ["felt", "record", "small-print"]) put($(part));
  put($("choice"), el("p", {}, variant === "casino" ? "Working out the odds…" : "Teaching an agent to play…"));
  await ask();
}

async function ask(body, notice) {
  const request = (asking = api(variant, body));
  markButtons();
  const answer = await request.catch((error) => error);
  if (request !== asking) return;
  asking = null;
  if (answer.status === 409) return ask(undefined, MOVED_ON);
  if (answer instanceof Error) report(answer);
  else draw({ notice, ...answer });
  markButtons();
}

function act(move, more = {}) {
  const allowed = view && (view.done ? ["deal"] : view.moves.map((row) => row.move));
  // A reset comes from a dialog, so it is never a stray click and is sent even while an answer is awaited.
  if (move === "reset" || (!asking && allowed?.includes(move))) ask({ move, step: view?.step, ...more });
}

function clicked(move, event) {
  if (resting || event.detail > 1) return;
  resting = true;
  setTimeout(() => { resting = false; markButtons(); }, REST);
  act(move);
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. */
function markButtons() {
  for (const button of $("choice").querySelectorAll("button")) button.setAttribute("aria-disabled", resting || !!asking);
}

export function press(key, event) {
  const move = Object.keys(KEYS).find((name) => KEYS[name] === key);
  if (move && !event?.repeat) act(move);
  return !!move || (key === "ENTER" && !!event?.repeat); // A key that is held down plays once.
}

function button(move) {
  return el("button", { id: move, class: "primary", "aria-keyshortcuts": KEYS[move], onclick: (event) => clicked(move, event) },
    move[0].toUpperCase() + move.slice(1), el("kbd", { "aria-hidden": "true" }, KEYS[move]));
}

function options(valued) {
  const rows = Object.keys(KEYS).flatMap((move) => view.moves.filter((row) => row.move === move));
  return [
    el("div", { class: "options" }, rows.map((row) => el("div", { class: classes({ option: true, better: valued && row === view.moves[0] }) },
      button(row.move), valued && el("b", { id: `value-${row.move}` }, signed(row.value, 4))))),
    valued && view.agent && el("p", { id: "learned" }, `${view.agent} would `, el("b", {}, view.agent_move), "."),
  ];
}

function outcome() {
  const amount = variant === "casino" ? ` ${Math.abs(view.result)}` : "";
  const split = view.player?.length > 1;
  const each = ({ result }, index) => `Hand ${index + 1} ${[`loses ${-result}`, "pushes", `wins ${result}`][Math.sign(result) + 1]}.`;
  return [
    el("h2", { id: "outcome" }, [`You lose${amount}.`, split ? "You break even." : "A push.", `You win${amount}.`][Math.sign(view.result) + 1]),
    split && el("p", { id: "hand-results" }, view.player.map(each).join(" ")),
    button("deal"),
  ];
}

function draw(next) {
  view = next;
  const practice = variant === "casino";
  const winnings = Number(view.winnings.toFixed(2));
  const choosing = $("choice").contains(document.activeElement);
  keepingFocus(() => {
    drawFelt(view);
    put($("choice"), view.done ? outcome() : options(!practice || casino.showsValues()), practice && casino.latestSlip(view));
    put($("record"),
      view.notice && el("p", { id: "tally-notice", class: "slip", role: "status" }, view.notice),
      el("p", { id: "tally" }, `Hands: ${view.hands}. Winnings: ${winnings < 0 ? "" : "+"}${points(winnings)}. Value given up by your choices: ${view.given_up.toFixed(3)}.`),
      el("div", { class: "tools" },
        practice && casino.tools(view, () => draw(view), (rules) => act("reset", { rules })),
        el("button", { id: "reset", onclick: () => $("confirm-reset").showModal() }, "Reset")));
    put($("small-print"),
      practice && casino.slips(view),
      el("p", { id: "sign", class: "quiet" }, `${view.sign} A value is the exact expected win per bet, with perfect play afterwards, ` +
        `which makes ${signed(view.optimal_value, 4)} a hand.`));
  });
  if (choosing && !$("choice").contains(document.activeElement)) $("choice").querySelector("button").focus({ preventScroll: true });
  markButtons();
}

$("blackjack").onmousedown = (event) => event.detail < 2; // A second click takes no focus, and selects no text.
$("really-reset").onclick = () => act("reset");
for (const [name, address] of Object.entries({ blackjack: "blackjack", casino: "blackjack/casino" })) {
  $(`variant-${name}`).onclick = () => {
    history.replaceState(null, "", `#${address}`);
    open(address);
  };
}
