// The Progress view: how well the player decides, over all their finished games.

import { guarded } from "../api.js";
import { $, button, el, keepingFocus, points, signed, update } from "../dom.js";
import { recall, remember } from "../memory.js";
import { ask, askForGame, go, patiently, pause } from "../table/asking.js";
import { pose } from "./review.js";
import { trend } from "./trend.js";

const POLL = 1000; // ms between looks at the reviews that the server is making
const LISTED = 10; // games
const REASONS = { friend: "a friend's game", played_on: "played on from a position", replayed: "a deal played again" };

let shown; // the server's last summary

export async function open() {
  show(await patiently(ask, "progress"));
  await watch();
}

export function leave() {
  shown = null;
  $("progress").close();
}

export const keys = () => ({});

async function watch() {
  while (shown?.work.games_left) {
    await pause(POLL);
    show(await patiently(askForGame, "progress"));
  }
}

function show(summary) {
  shown = summary;
  if (!$("progress").open) $("progress").showModal();
  const { games_left: left, reviewed, decisions } = summary.work;
  update($("progress-work"), left > 0 && [
    el("progress", { value: reviewed, max: decisions, "aria-label": `${reviewed} of ${decisions} decisions evaluated` }),
    el("small", {}, `The coach has ${counted(left, "game")} left to review. It goes on while you play.`),
  ]);
  keepingFocus(() => update($("progress-body"), summary.recent ? [figure(), kinds(), levels()] : [waiting(), summary.record.length > 0 && levels()], games()));
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const whole = (number) => Math.max(0, number).toFixed(0);
const range = ({ low, high }) => (low === null ? "" : `${whole(low)} to ${whole(high)}`);
const opponent = (level) => (level === null ? "A person" : Object.hasOwn(shown.titles, level) ? shown.titles[level] : level);
const cells = (tag, texts) => texts.map((text) => el(tag, {}, text));

function waiting() {
  const first = shown.work.games_left ? "Your figure appears when the first game is reviewed." : "Finish a game, and your progress appears here.";
  return el("p", {}, first, " Scores are mostly luck, so the coach measures the points that your decisions give up.");
}

function figure() {
  const { recent, recent_games: count, change, games: all } = shown;
  const verdict = !change ? "" : change.high !== null && change.high < 0 ? `You have improved: the later half of your games cost ${whole(-change.mean)} points a round fewer.`
    : change.low > 0 ? `You have slipped: the later half of your games cost ${whole(change.mean)} points a round more.`
    : "Between the earlier and the later half of your games there is no clear change yet.";
  return el("section", { id: "figure" },
    el("p", { class: "headline" }, "You give up ", el("b", {}, whole(recent.mean)), " points a round"),
    el("p", {}, `That is what the coach's moves would have gained in your last ${count === 1 ? "game" : `${count} games`}. `,
      recent.low !== null && `In the long run it is likely to be ${range(recent)}. `, verdict),
    all.length > 1 && [
      trend(all, $("progress-body").clientWidth),
      el("small", {}, "Lower is better. A dot is one game. The line follows the last ten games, and the band is its 95% interval."),
    ]);
}

function kinds() {
  const most = Math.max(0.1, ...shown.kinds.map((kind) => kind.points_lost));
  return el("section", {}, el("h3", {}, "What costs you most"), el("table", { id: "kinds" },
    el("tr", {}, cells("th", ["Kind of decision", "Points a round", ""])),
    shown.kinds.map(({ kind, title, points_lost: lost, puzzles }) => el("tr", { "data-kind": kind },
      el("td", {}, title, el("span", { class: "bar", vars: { share: Math.max(0, lost) / most } })),
      el("td", {}, Math.max(0, lost).toFixed(1)),
      el("td", {}, puzzles.length > 0 && button(`puzzles-${kind}`, counted(puzzles.length, "puzzle"), () => pose(puzzles, 0, "progress")))))));
}

/** The strongest level first, with the player in their place among them. */
function levels() {
  const { standing, recent, record, titles } = shown;
  const figures = standing?.levels ?? {};
  const names = [...new Set([...Object.keys(titles).reverse(), ...record.map((row) => row.level)])];
  const rows = names.map((level) => {
    const own = record.find((row) => row.level === level);
    return el("tr", { "data-level": level }, cells("td", [opponent(level), Object.hasOwn(figures, level) ? whole(figures[level]) : "", own?.wins ?? "", own?.draws ?? "", own?.losses ?? ""]));
  });
  if (standing) {
    const place = Object.keys(titles).filter((level) => !(figures[level] >= recent.mean)).length;
    rows.splice(place, 0, el("tr", { class: "you" }, cells("td", ["You", whole(recent.mean)]), el("td", { colspan: 3 }, recent.low !== null && `likely ${range(recent)}`)));
  }
  return el("section", {}, el("h3", {}, "You and the levels"),
    standing && el("p", { id: "standing" }, `You play most like ${titles[standing.level]}.`,
      standing.weakest !== standing.strongest && ` With so few games it could be anything from ${titles[standing.weakest]} to ${titles[standing.strongest]}.`),
    el("table", { id: "levels" }, el("tr", {}, cells("th", ["Level", "Gives up", "You won", "Drew", "Lost"])), rows));
}

function games() {
  const latest = shown.games.slice(-LISTED).reverse();
  const row = ({ name, level, score }, about, mine) => el("div", { "data-game": name },
    button(null, [`${name.replace(/^(....)(..)(..)-(..)(..).*/, "$1-$2-$3 $4:$5")} · ${opponent(level)} · ${score.map(points).join(" to ")}`, el("small", {}, about)], () => go(`${name}/review`)),
    mine !== null && button(`whose-${name}`, mine ? "Not mine" : "It is mine", guarded(() => mark(name, !mine))));
  return el("section", { id: "progress-games" },
    latest.length > 0 && el("h3", {}, "Your latest games"),
    latest.map((game) => row(game, `Gave up ${whole(game.points_lost)} a round. Luck ${signed(game.luck)}.`, true)),
    shown.left_out.length > 0 && el("h3", {}, "Not counted"),
    shown.left_out.map((game) => row(game, REASONS[game.reason] ?? game.error, game.reason === "friend" ? false : null)));
}

async function mark(name, mine) {
  const wasWatching = shown.work.games_left > 0;
  show(await ask(`games/${name}/whose`, { mine }));
  if (!wasWatching) await watch();
}

$("open-progress").onclick = () => {
  remember("before progress", location.hash.slice(1));
  go("progress");
};
$("progress").onclose = () => shown && !$("progress").open && go(recall("before progress") ?? "");
