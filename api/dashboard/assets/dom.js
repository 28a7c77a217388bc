// Every node is built here, and a string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * Makes an HTML element. An attribute or child that is false or undefined is left out.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Makes the target's children look like the given ones. It keeps the nodes
 * that it can, so that focus, selection and a click in progress survive ten
 * updates a second. One with a data-key is matched by that, not by its place.
 * Listeners on the new nodes are not carried over.
 * @param {Element} target
 * @param {...Child} children
 */
export function show(target, ...children) {
  morph(target, h("div", {}, ...children));
}

/** @param {Node | undefined} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/**
 * @param {Element} target
 * @param {Element} model
 */
function morph(target, model) {
  const present = [...target.childNodes];
  const wanted = [...model.childNodes].map((next, i) => {
    const key = keyOf(next);
    if (key === keyOf(present[i])) return updated(present[i], next);
    const moved = key ? present.find((node) => keyOf(node) === key) : undefined;
    return updated(moved, next);
  });
  for (const node of present) {
    if (!wanted.includes(node)) node.remove();
  }
  wanted.forEach((node, i) => {
    // A node that moves loses the focus, so the others move around it.
    if (node.contains(document.activeElement)) {
      while (target.childNodes[i] !== node) target.childNodes[i].remove();
    }
    if (target.childNodes[i] !== node) target.insertBefore(node, target.childNodes[i] ?? null);
  });
}

/**
 * Returns the present node, made like the next one; or else the next one.
 * @param {ChildNode | undefined} present
 * @param {ChildNode} next
 */
function updated(present, next) {
  if (present instanceof Node && present.isEqualNode(next)) return present;
  if (!(present instanceof Element && next instanceof Element) || present.tagName !== next.tagName) return next;
  for (const name of present.getAttributeNames()) {
    if (!next.hasAttribute(name)) present.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (present.getAttribute(name) !== value) present.setAttribute(name, value);
  }
  morph(present, next);
  return present;
}

/**
 * @param {string} label
 * @param {() => void} press
 * @param {Attributes} attributes
 */
export function button(label, press, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", press);
  return element;
}
