// The list of thoughts. Only the pages near the window are fetched and drawn, so its length hardly matters.
import { byId, h, notify, redraw } from "./dom.js";
import { source } from "./source.js";
import { findQuote, thoughtRow } from "./thought.js";

const PAGE = 40;
const GUESSED_ROW_HEIGHT = 96;

export class Timeline {
  constructor(view) {
    this.view = view;
    this.element = h("section", { class: "timeline", "aria-label": "Thoughts" });
    this.pages = [];
    this.selected = null;
    this.quotes = [];
    this.observer = new IntersectionObserver((entries) => entries.forEach((entry) => this.moved(entry)), {
      root: byId("main"),
      rootMargin: "2000px",
    });
  }

  /** Catches up with the session: adds pages, and redraws those on screen. */
  async update() {
    const count = this.view.session.thoughtCount;
    for (let offset = this.pages.length * PAGE; offset < count; offset += PAGE) {
      const element = h("div", { style: { height: `${Math.min(PAGE, count - offset) * GUESSED_ROW_HEIGHT}px` } });
      element.page = { element, offset, near: offset === 0, drawn: null, loading: null };
      this.pages.push(element.page);
      this.element.append(element);
      this.observer.observe(element);
    }
    for (const page of this.pages) page.loading = null;
    await Promise.all(this.pages.filter((page) => page.near).map((page) => this.load(page)));
  }

  moved({ target: { page }, isIntersecting, boundingClientRect }) {
    page.near = isIntersecting;
    if (isIntersecting) {
      // A drag of the scrollbar passes over many pages that no one looks at.
      setTimeout(() => page.near && this.load(page).catch(notify), 40);
    } else if (page.drawn && !page.element.contains(document.activeElement)) {
      page.element.style.height = `${boundingClientRect.height}px`;
      page.element.replaceChildren();
      Object.assign(page, { drawn: null, loading: null });
    }
  }

  load(page) {
    const loading = (page.loading ??= source.thoughts(this.view.session.id, page.offset, PAGE).then(
      (thoughts) => page.loading === loading && this.draw(page, thoughts),
      (error) => {
        page.loading = null;
        throw error;
      },
    ));
    return loading;
  }

  /** Rows that have not changed are kept, and with them the reader's selection and open diffs. */
  draw(page, thoughts) {
    const { view } = this;
    const rows = new Map();
    for (const thought of thoughts.filter((each) => each.position <= view.session.thoughtCount)) {
      const row = thoughtRow(thought, view);
      const markup = row.outerHTML;
      rows.set(markup, page.drawn?.get(markup) ?? row);
    }
    const [old, now] = [[...page.element.children], [...rows.values()]];
    const before = page.element.getBoundingClientRect();
    if (old.every((row, index) => row === now[index])) page.element.append(...now.slice(old.length));
    else redraw(page.element, now);
    page.element.style.height = "";
    page.drawn = rows;
    // A page above the window that turns out taller than guessed must not push away what is being read.
    const main = byId("main");
    if (before.top < main.getBoundingClientRect().top && before.bottom < innerHeight && page !== this.pages.at(-1)) {
      main.scrollTop += page.element.getBoundingClientRect().height - before.height;
    }
    this.mark();
  }

  row(position) {
    return this.element.querySelector(`[data-position="${position}"]`);
  }

  async reach(position) {
    const page = this.pages[Math.floor((position - 1) / PAGE)];
    if (!page) return null;
    page.near = true;
    while (!page.drawn) await this.load(page);
    await page.loading;
    return this.row(position);
  }

  /** `quotes` are passages to highlight, each with its thought's position. */
  async select(position, { quotes = [], block = "center" } = {}) {
    Object.assign(this, { selected: position, quotes });
    const row = await this.reach(position);
    if (!row || this.selected !== position) return;
    this.mark();
    row.focus({ preventScroll: true });
    const quoted = quotes.filter((each) => each.position === position).map((each) => findQuote(row, each.quote))[0];
    const isTall = row.offsetHeight > innerHeight * 0.7;
    if (quoted && isTall) quoted.startContainer.parentElement.scrollIntoView({ block: "center" });
    else row.scrollIntoView({ block: isTall ? "start" : block });
  }

  step(by) {
    const top = byId("main").getBoundingClientRect().top;
    const firstShown = [...this.element.querySelectorAll(".thought")].find((row) => row.getBoundingClientRect().bottom > top);
    const next = this.selected ? this.selected + by : Number(firstShown?.dataset.position ?? 1);
    return Math.max(1, Math.min(this.view.session.thoughtCount, next));
  }

  mark() {
    for (const row of this.element.querySelectorAll(".selected")) row.classList.remove("selected");
    this.row(this.selected)?.classList.add("selected");
    const ranges = this.quotes.map(({ position, quote }) => this.row(position) && findQuote(this.row(position), quote));
    CSS.highlights?.set("quote", new Highlight(...ranges.filter(Boolean)));
  }

  close() {
    this.observer.disconnect();
  }
}
