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

/**
 * Like `put`, but the elements that are there stay, and change to match the new ones. A browser drops a click whose
 * element is replaced between press and release, so this is the way to draw what a late answer may draw again.
 * It carries over attributes and `onclick`, not what a field holds.
 */
export const update = (node, ...children) => matchChildren(node, el("div", {}, children));

// A control that becomes disabled is replaced, so that it loses the keyboard's focus.
const isAlike = (a, b) => a.nodeName === b.nodeName && a.id === b.id && a.disabled === b.disabled;

/** A child is known again by its id, or else by its place. */
function matchChildren(node, model) {
  const left = [...node.childNodes];
  for (const wanted of [...model.childNodes]) {
    const found = (wanted.id ? left : left.slice(0, 1)).findIndex((child) => isAlike(child, wanted));
    if (found < 0) {
      node.insertBefore(wanted, left[0] ?? null);
    } else {
      for (const passed of left.splice(0, found)) passed.remove();
      match(left.shift(), wanted);
    }
  }
  for (const child of left) child.remove();
}

function match(node, model) {
  if (node instanceof Text) {
    if (node.data !== model.data) node.data = model.data;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    if (value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else if (name === "style") matchStyle(node.style, model.style);
    else node.setAttribute(name, value);
  }
  node.onclick = model.onclick;
  matchChildren(node, model);
}

/** One property at a time, because the page's security policy refuses a style attribute. */
function matchStyle(style, model) {
  for (const name of new Set([...style, ...model])) style.setProperty(name, model.getPropertyValue(name));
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
