// The points given up a round, game by game: a dot for each game, and the running figure with its interval.

import { svg } from "../dom.js";

const [HEIGHT, LEFT, EDGE, BOTTOM] = [170, 30, 8, 22];
const STEPS = [1, 2, 5, 10, 20, 50, 100, 200];

/** `width` is in pixels, so that the text keeps its size on a phone. */
export function trend(games, width) {
  const lows = games.map(({ running }) => running.low ?? running.mean);
  const highs = games.map(({ running }) => running.high ?? running.mean);
  const own = games.map((game) => game.points_lost);
  const [least, most] = [Math.min(0, ...own), Math.max(4, ...own, ...highs)];
  const x = (index) => LEFT + EDGE + (index * (width - LEFT - 3 * EDGE)) / (games.length - 1);
  const y = (points) => EDGE + ((most - Math.max(least, points)) * (HEIGHT - EDGE - BOTTOM)) / (most - least);
  const along = (values) => values.map((points, index) => `${x(index)},${y(points)}`);
  const gap = STEPS.find((size) => most / size <= 5) ?? STEPS.at(-1);

  return svg("svg", { id: "trend", viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": "Points given up a round, game by game" },
    Array.from({ length: Math.floor(most / gap) + 1 }, (_, i) => [
      svg("line", { x1: LEFT, x2: width - EDGE, y1: y(i * gap), y2: y(i * gap) }),
      svg("text", { x: LEFT - 5, y: y(i * gap) + 4, "text-anchor": "end" }, i * gap),
    ]),
    svg("text", { x: LEFT, y: HEIGHT - 4 }, "first game"),
    svg("text", { x: width - EDGE, y: HEIGHT - 4, "text-anchor": "end" }, `game ${games.length}`),
    svg("polygon", { points: [...along(highs), ...along(lows).reverse()].join(" ") }),
    svg("polyline", { points: along(games.map(({ running }) => running.mean)).join(" ") }),
    own.map((points, index) => svg("circle", { cx: x(index), cy: y(points), r: games.length > 60 ? 1.5 : 3 },
      svg("title", {}, `Game ${index + 1}: ${points.toFixed(0)} points a round`))));
}
