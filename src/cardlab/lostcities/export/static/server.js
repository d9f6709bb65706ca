// In the place of the way to the server: the page answers its own requests.

import { routes } from "./local/games.js";

export async function call(path, { method = "GET", body = "{}" }) {
  const [address, query] = path.split("?");
  const [kind, name, what = ""] = address.split("/");
  const fields = { ...Object.fromEntries(new URLSearchParams(query)), ...JSON.parse(body) };
  try {
    return new Response(JSON.stringify(routes[name ? `${method} ${kind}/${what}` : `${method} ${kind}`](fields, name)));
  } catch (error) {
    return new Response(JSON.stringify({ error: error.message }), { status: error.status ?? 400 });
  }
}
