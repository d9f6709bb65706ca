// The winning chance after each of the player's moves.

import { percent, svg } from "../dom.js";

const [WIDTH, HEIGHT, LEFT, EDGE] = [330, 64, 36, 7];

/** `rows` are the decisions evaluated so far, in a game of so many `turns`. `pick` is called with one of them. */
export function chart(rows, turns, ends, now, pick) {
  const x = (turn) => LEFT + (turn * (WIDTH - LEFT - EDGE)) / Math.max(1, turns);
  const y = (chance) => EDGE + (1 - chance) * (HEIGHT - 2 * EDGE);
  const upright = (turn, name) => svg("line", { class: name, x1: x(turn), x2: x(turn), y1: 0, y2: HEIGHT });

  // In a match the dots overlap, so a click goes to the nearest one and not to the one on top.
  function click(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse()).x;
    const distance = (row) => Math.abs(x(row.turn - 1) - at);
    if (rows.length) pick(rows.reduce((nearest, row) => (distance(row) < distance(nearest) ? row : nearest)));
  }

  return svg("svg", { id: "chance", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Winning chance after each of your moves", onclick: click },
    [0, 0.5, 1].map((level) => [
      svg("line", { x1: LEFT, x2: WIDTH - EDGE, y1: y(level), y2: y(level) }),
      svg("text", { x: LEFT - 5, y: y(level) + 4, "text-anchor": "end" }, percent(level)),
    ]),
    ends.map((turn) => upright(turn)),
    upright(now, "now"),
    svg("polyline", { points: rows.map((row) => `${x(row.turn - 1)},${y(row.win_chance)}`).join(" ") }),
    rows.map((row) => svg("circle", { cx: x(row.turn - 1), cy: y(row.win_chance), r: row.verdict === "mistake" ? 3.5 : 2, class: row.verdict, "data-turn": row.turn },
      svg("title", {}, `Turn ${row.turn}: ${percent(row.win_chance)}, ${row.verdict}`))));
}
