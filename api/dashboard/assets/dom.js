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
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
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
 * updates a second. Listeners on the new nodes are not carried over.
 * @param {Element} target
 * @param {...Child} children
 */
export function show(target, ...children) {
  morph(target, h("div", {}, ...children));
}

/**
 * @param {Element} target
 * @param {Element} model
 */
function morph(target, model) {
  const wanted = [...model.childNodes];
  while (target.childNodes.length > wanted.length) target.lastChild?.remove();
  for (const [i, next] of wanted.entries()) {
    const present = target.childNodes[i];
    if (!present) target.append(next);
    else if (present.isEqualNode(next)) continue;
    else if (!(present instanceof Element && next instanceof Element) || present.tagName !== next.tagName) present.replaceWith(next);
    else {
      for (const name of present.getAttributeNames()) if (!next.hasAttribute(name)) present.removeAttribute(name);
      for (const { name, value } of next.attributes) if (present.getAttribute(name) !== value) present.setAttribute(name, value);
      morph(present, next);
    }
  }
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
