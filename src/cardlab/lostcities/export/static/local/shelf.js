// The games that this browser keeps, each under a key of its own. If it refuses, they last until the page is closed.

// Every file on a disk, and every page of a site, may share one storage. So the keys name this page.
const PREFIX = `cardlab ${location.pathname.replace(/index\.html?$/, "")} game `;
const unsaved = new Map();

function stored(action, otherwise) {
  try {
    return action(localStorage);
  } catch {
    for (const notice of document.querySelectorAll(".unsaved")) notice.hidden = false;
    return otherwise;
  }
}

export function names() {
  const keys = stored((storage) => Object.keys(storage), []).filter((key) => key.startsWith(PREFIX));
  return [...new Set([...keys.map((key) => key.slice(PREFIX.length)), ...unsaved.keys()])];
}

/** Null if there is no such game, and an empty object if it is damaged. */
export function read(name) {
  const text = unsaved.get(name) ?? stored((storage) => storage.getItem(PREFIX + name), null);
  try {
    return text === null ? null : Object(JSON.parse(text));
  } catch {
    return {};
  }
}

export function write(name, content) {
  unsaved.set(name, JSON.stringify({ ...content, changed: Date.now() }));
  stored((storage) => {
    storage.setItem(PREFIX + name, unsaved.get(name));
    unsaved.delete(name);
  });
}

export function remove(name) {
  unsaved.delete(name);
  stored((storage) => storage.removeItem(PREFIX + name));
}

stored((storage) => { // The player should know before the first game.
  storage.setItem("cardlab probe", "");
  storage.removeItem("cardlab probe");
});
