// Start-up, the tabs and the keyboard. A tab's module has the name of its game, and exports open and press.
// If it exports leave, that is called when another tab is chosen.

import { guarded } from "./api.js";
import { $ } from "./dom.js";

const names = [...document.querySelectorAll("[role=tab]")].map((tab) => tab.getAttribute("aria-controls"));
const modules = {};
const addresses = {};
let current = null;

/** The first tab owns every address that does not begin with another tab's name. */
function tabOf(address) {
  return names.slice(1).find((name) => address.split("/")[0] === name) ?? names[0];
}

async function open(name) {
  const address = location.hash.slice(1);
  addresses[tabOf(address)] = address;
  if (current !== name) modules[current]?.leave?.();
  current = name;
  const own = addresses[name] ?? (name === names[0] ? "" : name);
  history.replaceState(null, "", own ? `#${own}` : location.pathname);
  for (const other of names) {
    $(other).hidden = other !== name;
    $(`tab-${other}`).setAttribute("aria-selected", other === name);
  }
  for (const part of document.querySelectorAll("[data-tab]")) part.hidden = part.dataset.tab !== name;
  modules[name] ??= await import(`./${name}.js`);
  if (current === name) await modules[name].open(own);
}

for (const name of names) $(`tab-${name}`).onclick = guarded(() => open(name));

document.addEventListener("keydown", (event) => {
  // A key that is held down presses one button, and not also the next that takes the focus.
  if (event.repeat && ["Enter", " "].includes(event.key) && event.target.matches("button")) event.preventDefault();
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, select, textarea")) return;
  if (modules[current]?.press(event.key.toUpperCase(), event)) event.preventDefault();
});

$("error-close").onclick = () => ($("error").hidden = true);

const openAddress = guarded(() => open(tabOf(location.hash.slice(1))));
addEventListener("hashchange", openAddress);
openAddress();
