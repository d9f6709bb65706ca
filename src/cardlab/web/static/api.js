// Talking to the server, and showing what goes wrong.

import { $ } from "./dom.js";

export async function api(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(`/api/${path}`, body === undefined ? {} : post);
  } catch {
    throw new Error("The server does not answer. Your game is saved: start cardlab play again, and carry on.");
  }
  const content = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(content.error), { status: response.status });
  $("error").hidden = true;
  return content;
}

export function report(error) {
  $("error").textContent = error.message;
  $("error").hidden = false;
}

export const guarded = (action) => (event) => action(event).catch(report);
