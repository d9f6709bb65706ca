// The coach's review: the winning chance move by move, and the costliest decisions.

import { api } from "./api.js";
import { chip, moveWords } from "./cards.js";
import { $, el, percent, put, signed, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [560, 170, 42, 12];
const close = () => el("form", { method: "dialog", class: "buttons" }, el("button", {}, "Close"));

export async function showReview(view) {
  const title = el("h2", {}, "Your winning chance, move by move");
  const dialog = put($("review"), title, el("p", {}, "The coach is going over your moves…"), el("progress"), close());
  dialog.showModal();
  try {
    const review = await api(`games/${view.name}/review`);
    const detail = el("div", { id: "decision", "aria-live": "polite" }, el("p", { class: "quiet" }, "Pick a point to see that move."));
    const count = (name) => review.moves.filter((row) => row.verdict === name).length;
    put(dialog, title,
      chart(review.moves, (row) => put(detail, decision(row))),
      el("p", {}, `The coach's own move: ${count("best")}. Close: ${count("close")}. Mistakes (red): ${count("mistake")}.`),
      detail,
      el("h3", {}, review.mistakes.length ? "Costliest decisions" : "No decision was clearly worse than the coach's"),
      el("ol", { id: "mistakes" }, review.mistakes.slice(0, 5).map((row) => el("li", {}, decision(row)))),
      el("p", { class: "quiet" }, "Moves are judged only on what you could know. Close means within the noise; ± is one standard error."),
      close());
    dialog.scrollTop = 0;
  } catch (error) {
    put(dialog, title, el("p", { role: "alert" }, error.message), close());
  }
}

function decision(row) {
  const worth = `${signed(row.margin_loss, 1)} ±${row.margin_loss_error.toFixed(1)} points, ${signed(100 * row.win_chance_loss, 1)}% to win`;
  const cards = (title, names) => el("p", {}, `${title}: `, names.length ? names.map(chip) : "none");
  return [
    el("p", {}, el("b", {}, `Turn ${row.turn}`), row.position.rounds > 1 && ` (round ${row.round})`, ": you chose to ", moveWords(row.move), "."),
    el("p", {}, {
      best: "The coach would do the same.",
      close: ["Close to the coach's move: ", moveWords(row.better), "."],
      mistake: ["Better: ", moveWords(row.better), `. Worth ${worth}.`],
    }[row.verdict]),
    el("details", {}, el("summary", {}, "The position"),
      cards("Your hand", row.position.hand), cards("Yours", row.position.mine),
      cards("Theirs", row.position.theirs), cards("Discards", row.position.discards)),
  ];
}

function chart(moves, pick) {
  const x = (i) => LEFT + (i * (WIDTH - LEFT - EDGE)) / Math.max(1, moves.length - 1);
  const y = (chance) => EDGE + (1 - chance) * (HEIGHT - 3 * EDGE);
  return svg("svg", { id: "chance", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Winning chance after each of your moves" },
    [0, 0.5, 1].map((level) => [
      svg("line", { x1: LEFT, x2: WIDTH - EDGE, y1: y(level), y2: y(level) }),
      svg("text", { x: LEFT - 8, y: y(level) + 4, "text-anchor": "end" }, percent(level)),
    ]),
    moves.map((row, i) => row.round !== moves[i - 1]?.round && [
      svg("line", { x1: x(i), x2: x(i), y1: y(1), y2: HEIGHT }),
      svg("text", { x: x(i) + 5, y: HEIGHT - 4 }, `round ${row.round}`),
    ]),
    svg("polyline", { points: moves.map((row, i) => `${x(i)},${y(row.win_chance)}`).join(" ") }),
    moves.map((row, i) => svg("circle", {
      cx: x(i), cy: y(row.win_chance), r: row.verdict === "mistake" ? 5 : 3, class: row.verdict, tabindex: 0,
      onclick: () => pick(row), onfocus: () => pick(row),
    }, svg("title", {}, `Turn ${row.turn}: ${percent(row.win_chance)}, ${row.verdict}`))));
}
