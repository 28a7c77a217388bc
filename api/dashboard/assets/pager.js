import { addressParameters, updateAddress } from "./address.js";
import { button, h, show } from "./dom.js";
import { failure, markAge, note } from "./parts.js";
import { latestOnly, poll } from "./poll.js";

/** @import {Pause} from "./poll.js" */
/** @import {Page} from "../types.js" */

/**
 * A list that shows one page at a time and keeps it fresh. The page is kept in the address.
 * @template T
 * @param {AbortSignal} signal
 * @param {object} list
 * @param {string} list.name The name of its parameter in the address.
 * @param {Pause} list.every The pause between loads.
 * @param {(after: string) => Promise<Page<T>>} list.load
 * @param {(rows: T[]) => Node} list.draw
 * @param {(rows: T[]) => void} [list.loaded]
 * @param {() => void} [list.failed]
 * @param {() => boolean} [list.paused] While true, the page that is shown stays as it is.
 * @param {[string, string]} [list.labels] For the buttons that go back and forward.
 */
export function pager(signal, { name, every, load, draw, loaded, failed, paused, labels = ["Previous", "Next"] }) {
  const nextLoad = latestOnly(signal);
  /** @type {string[]} The `after` of each page up to this one. */
  let cursors = [];
  /** @type {Page<T> | undefined} */
  let page;

  const body = h("div", {}, note("Loading…"));
  const errorBox = h("div");
  const number = h("span", { class: "muted" });
  const back = button(labels[0], () => cursors.length && turnTo(cursors.slice(0, -1)));
  const forward = button(labels[1], () => page?.next && turnTo([...cursors, page.next]));
  const footer = h("footer", { hidden: true }, number, back, forward);
  const element = h("div", {}, errorBox, body, footer);

  function redraw() {
    if (!page) return;
    show(body, page.data.length || !cursors.length ? draw(page.data) : note("Nothing is left on this page."));
    show(number, `Page ${cursors.length + 1}`);
    // A button that is really disabled would drop the keyboard's focus.
    back.ariaDisabled = String(!cursors.length);
    forward.ariaDisabled = String(!page.next);
    footer.hidden = !cursors.length && !page.next;
  }

  /** @param {string[]} to The buttons are under the list, and a new page is read from its top. */
  function turnTo(to) {
    const top = element.closest(".card") ?? element;
    if (top.getBoundingClientRect().top < 0) top.scrollIntoView();
    goTo(to);
  }

  /** @param {string[]} to */
  function goTo(to) {
    cursors = to;
    updateAddress({ [name]: cursors });
    page = undefined;
    body.ariaBusy = "true";
    poll(nextLoad(), {
      every,
      load: async () => (page && paused?.() ? page : load(cursors.at(-1) ?? "")),
      loaded(fresh) {
        page = fresh;
        body.ariaBusy = null;
        body.className = "";
        show(errorBox);
        loaded?.(fresh.data);
        redraw();
      },
      failed(error) {
        show(errorBox, failure(error));
        body.className = "stale";
        if (!page) show(body);
        failed?.();
      },
      aged: markAge(body),
    });
  }

  goTo(addressParameters(name));
  return { element, redraw, restart: () => goTo([]) };
}
