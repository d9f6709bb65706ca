// A friend's game, from a link: shared/CODE offers what to do with it, and shared/CODE/TURN steps through it.
// Nothing of it is stored until the player takes up the same deal.

import { guarded } from "./api.js";
import { $, button, el, points } from "./dom.js";
import { agent, levelTitle } from "./local/agent.js";
import { add } from "./local/games.js";
import { Record } from "./local/record.js";
import { show } from "./replay.js";
import { go, staying } from "./table/asking.js";
import { NAME_LENGTH } from "./table/files.js";
import { DAMAGED, readLink } from "./table/link.js";
import { showSheet } from "./table/sheets.js";

export { keys } from "./replay.js";

async function read(code) {
  const content = await readLink(code);
  const name = typeof content.player === "string" ? content.player.trim().slice(0, NAME_LENGTH) : "";
  return { record: new Record(content), player: name || "Anonymous", sameAgent: content.agent === agent.id };
}

export async function open(code = "", turn) {
  const game = await staying(read(code).catch(() => null));
  if (!game) {
    const begin = el("button", { class: "primary", onclick: () => go("new") }, "New game");
    return showSheet("The link does not open", el("p", { role: "alert" }, DAMAGED), begin);
  }
  const { record, player, sameAgent } = game;
  const rival = record.now.done ? { player, score: record.score } : undefined;
  const play = guarded(() => {
    $("sheet").close();
    go(add({ ...record.content, moves: [] }, rival).name);
  });
  const playButton = (id) => button(id, "Play the same deal", play, { class: "primary" });
  if (turn !== undefined) return show({ record, player, whole: record.view(), address: `shared/${code}`, buttons: () => playButton("play-deal") }, turn);

  const { suits, rounds } = record.rules;
  showSheet("A friend's game", [
    el("p", { id: "shared-game" }, el("bdi", {}, player), ` ${rival ? "scored" : "stands at"} ${record.score.map(points).join(" to ")} against ${levelTitle(record.level)}, `,
      `with ${suits} colours in ${rounds > 1 ? `a match of ${rounds} rounds` : "one round"}.`),
    el("p", {}, `Play the same cards against the same level${rival ? ", and compare your scores at the end" : ""}. `,
      "Or step through the game turn by turn, which shows you its cards."),
    !sameAgent && el("p", {}, "That game was against another network than this page's, so the opponent may answer differently."),
  ], [playButton("same-deal"), button("step-through", "Step through it", () => go(`shared/${code}/0`))]);
}
