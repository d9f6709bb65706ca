// How a game leaves this table, and how one comes to it. The exported table has a file of its own in this one's place.

import { $, el } from "../dom.js";
import { askForGame } from "./asking.js";
import { codeIn, readLink } from "./link.js";
import { showSheet } from "./sheets.js";

/** Two dialogs hold these, so they have no ids. */
export function downloads(view) {
  const link = (what, text) => el("a", { class: `button save-${what}`, href: `/api/games/${view.name}/${what}`, download: true }, text);
  return [view.done && !view.followed && link("file", "Save the game"), link("log", "Save the log")];
}

export function showSave(view) {
  showSheet("Save", [
    el("p", {}, "Every move is kept on this table already, under Games."),
    el("p", {}, "The log is a text file of all that you have seen. Load it at another table, and the game goes on there at the same level. The cards that you have not seen are dealt afresh."),
    !view.done && el("p", {}, "The game's own file holds the hidden cards, so it can be saved only after the end."),
  ], downloads(view));
}

/** Send a saved game or a log to the table. Returns its address. */
export async function addressOfFile(file) {
  const encoded = await new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsDataURL(file);
  });
  return (await askForGame("games/upload", { name: file.name, content: encoded.split(",")[1] ?? "", mine: $("mine").checked })).name;
}

/** The same for a log, or a link from an exported table, that was pasted. */
export async function addressOfText(text) {
  const code = codeIn(text);
  return addressOfFile(code === null ? new File([text], "your text") : new File([JSON.stringify(await readLink(code))], "the link"));
}
