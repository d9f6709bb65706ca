// What a tab keeps through a reload. A browser that refuses storage keeps it only until then.

const held = new Map();

export function remember(key, value) {
  held.set(key, value);
  try {
    sessionStorage.setItem(`cardlab ${key}`, JSON.stringify(value));
  } catch {
    // `held` has it.
  }
}

/** Null if nothing is remembered. */
export function recall(key) {
  try {
    return held.has(key) ? held.get(key) : JSON.parse(sessionStorage.getItem(`cardlab ${key}`));
  } catch {
    return null;
  }
}
