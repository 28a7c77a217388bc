import { poll, successive } from "./api.js";
import { button, h, show } from "./dom.js";
import { failure, note } from "./parts.js";
import { recallAll, remember } from "./place.js";

/** @import {Pause} from "./api.js" */
/** @import {Page} from "./types.js" */

/**
 * A list that shows one page at a time and keeps it fresh. The page is kept in the address.
 * @template T
 * @param {AbortSignal} signal
 * @param {object} list
 * @param {string} list.name That of its parameter in the address.
 * @param {Pause} list.every The pause between loads.
 * @param {(after: string) => Promise<Page<T>>} list.load
 * @param {(rows: T[]) => Node} list.draw
 * @param {(rows: T[]) => void} [list.loaded]
 * @param {() => boolean} [list.paused] While true, the page that is shown stays as it is.
 * @param {[string, string]} [list.labels] For the buttons that go back and on.
 */
export function pager(signal, { name, every, load, draw, loaded, paused, labels = ["Previous", "Next"] }) {
  const nextTurn = successive(signal);
  /** @type {string[]} The `after` of each page up to this one. */
  let trail = [];
  /** @type {Page<T> | undefined} */
  let page;

  const body = h("div", {}, note("Loading…"));
  const trouble = h("div");
  const number = h("span", { class: "muted" });
  const back = button(labels[0], () => trail.length && turn(trail.slice(0, -1)));
  const on = button(labels[1], () => page?.next && turn([...trail, page.next]));
  const footer = h("footer", { hidden: true }, number, back, on);

  function redraw() {
    if (!page) return;
    show(body, page.data.length || !trail.length ? draw(page.data) : note("Nothing is left on this page."));
    show(number, `Page ${trail.length + 1}`);
    // A button that is really disabled would drop the keyboard's focus.
    back.ariaDisabled = String(!trail.length);
    on.ariaDisabled = String(!page.next);
    footer.hidden = !trail.length && !page.next;
  }

  /** @param {string[]} to */
  function turn(to) {
    trail = to;
    remember({ [name]: trail });
    page = undefined;
    body.ariaBusy = "true";
    poll(nextTurn(), every, async () => (page && paused?.() ? page : load(trail.at(-1) ?? "")), (fresh) => {
      page = fresh;
      body.ariaBusy = null;
      body.className = "";
      show(trouble);
      loaded?.(fresh.data);
      redraw();
    }, (error) => {
      show(trouble, failure(error));
      body.className = "stale";
      if (!page) show(body);
    });
  }

  turn(recallAll(name));
  return { element: h("div", {}, trouble, body, footer), redraw, restart: () => turn([]) };
}
