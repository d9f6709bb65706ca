// Building elements. Text always goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (name === "vars") Object.entries(value).forEach(([key, v]) => node.style.setProperty(`--${key}`, v));
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

export const $ = (id) => document.getElementById(id);
export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

/** Replace a node's children. Lists are flattened, and false or null leave nothing. */
export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return node;
}

/** Redraw, and give the keyboard's focus back to the control that had it. */
export function keepingFocus(draw) {
  const id = document.activeElement?.id;
  draw();
  if (id && document.activeElement?.id !== id) $(id)?.focus({ preventScroll: true });
}

export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");
export const signed = (number, digits = 0) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(digits);
export const points = (number) => String(number).replace("-", "−");
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const button = (id, text, onclick, more = {}) => el("button", { id, type: "button", onclick, ...more }, text);
