// In the place of the served table's files.js: a game leaves this page as a download or a link, and comes as a link.

import { guarded } from "../api.js";
import { $, button, el } from "../dom.js";
import { agent } from "../local/agent.js";
import { load } from "../local/games.js";
import { recall, remember } from "../memory.js";
import { codeIn, writeLink } from "./link.js";
import { showSheet } from "./sheets.js";

export const NAME_LENGTH = 40;

/** A friend's game has no name here, and stays with its link. */
export function downloads({ name }) {
  if (!name) return [];
  const { record } = load(name);
  const href = `data:text/plain;charset=utf-8,${encodeURIComponent(record.log())}`;
  return [
    button(null, "Share a link", guarded(() => showShare(record)), { class: "share" }),
    el("a", { class: "button save-log", href, download: `lostcities-${name}.txt` }, "Save the log"),
  ];
}

export function showSave(view) {
  showSheet("Save", [
    el("p", {}, "A link holds the whole game. A friend who opens it can step through your moves, or play the same deal and compare scores."),
    el("p", {}, "The log is a text file of all that you have seen. With cardlab installed, ", el("code", {}, "cardlab review FILE"), " finds your mistakes in it."),
  ], downloads(view));
}

async function showShare(record) {
  const name = el("input", { id: "share-name", maxlength: NAME_LENGTH, value: recall("player"), placeholder: "optional", oninput: guarded(write) });
  const link = el("textarea", { id: "share-link", readonly: true, rows: 3, "aria-label": "The link", onfocus: () => link.select() });
  const status = el("p", { role: "status" });

  async function write() {
    const player = name.value;
    const code = await writeLink({ ...record.content, player, agent: agent.id });
    if (player !== name.value) return; // A later letter's link is on its way.
    [link.value, status.textContent] = [`${location.href.split(/[?#]/)[0]}#shared/${code}`, ""];
    remember("player", player);
  }

  async function copy() {
    link.select();
    try {
      await navigator.clipboard.writeText(link.value);
      status.textContent = "The link is copied.";
    } catch {
      status.textContent = "The link is selected: copy it from the box.";
    }
  }

  await write();
  $("summary").close();
  showSheet("Share a link", [
    el("label", {}, "Your name", name), link, status,
    location.protocol === "file:" && el("p", {}, "This page is a file on your device. Send your friend the file too: they open it, choose Games, and paste the link there."),
  ], button("copy-link", "Copy the link", copy, { class: "primary" }));
}

export function addressOfText(text) {
  const code = codeIn(text);
  if (code === null) throw new Error("That is not the link of a game, which has #shared/ in it. A log opens only with cardlab installed.");
  return `shared/${code}`;
}

export const addressOfFile = null; // The page has no field for a file.
