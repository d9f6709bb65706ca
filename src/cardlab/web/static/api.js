// Talking to the server, and showing what goes wrong.

import { $ } from "./dom.js";
import { call } from "./server.js";

/** A request whose `signal` is aborted never resolves to an answer. A `quiet` one leaves an earlier error in view. */
export async function api(path, body, { signal, quiet } = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await call(path, { signal, ...(body === undefined ? {} : post) });
  } catch {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Your game is saved: start cardlab play again, and carry on.");
  }
  const content = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  signal?.throwIfAborted();
  if (!response.ok) throw Object.assign(new Error(content.error), { status: response.status });
  if (!quiet) $("error").hidden = true;
  return content;
}

export const abandoned = (error) => error.name === "AbortError";

export function report(error) {
  if (abandoned(error)) return;
  $("error-text").textContent = error.message;
  $("error").hidden = false;
}

export const guarded = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    report(error);
  }
};
