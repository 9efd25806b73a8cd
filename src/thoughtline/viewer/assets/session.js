// One session: its conclusion first, then its thoughts, with findings and charts beside them.
import { branchChart, confidenceChart } from "./charts.js";
import { byId, coalesced, counted, folderName, h, linkTo, notify, redraw, when } from "./dom.js";
import { findingList, isWarning } from "./findings.js";
import { layOut, lightPath } from "./lanes.js";
import { embedded, source } from "./source.js";
import { Timeline } from "./timeline.js";

const TOOLS = { sequential: "sequential_thinking", rat: "rat", recursive: "recursive_thinking", branch: "branch-thinking" };
const EXPORTS = { markdown: ["Markdown", "md"], html: ["HTML", "html"], mermaid: ["Mermaid", "mmd"], json: ["JSON", "json"] };
const ENDINGS = { concluded: "Last step", unfinished: "Unfinished · latest step", "stopped unsure": "Stopped unsure" };
const CONCLUDED_SO_FAR = { unfinished: "Unfinished · concluded so far", "stopped unsure": "Stopped unsure" };

export class SessionView {
  constructor(name) {
    this.name = name;
    this.folded = new Set();
    this.openGroups = new Map();
    this.findingsFollowed = 0;
    this.timeline = new Timeline(this);
    this.head = h("header", { class: "head" });
    this.panel = h("aside", { class: "panel" });
    this.arrivals = h("button", { class: "arrivals", hidden: true, onclick: () => this.showLatest() }, "↓ New thoughts");
    this.element = h("div", { class: "session" }, this.head, this.panel, this.timeline.element, this.arrivals);
    this.refresh = coalesced(() => this.catchUp());
  }

  async load() {
    const [session, found] = await Promise.all([source.session(this.name), source.findings(this.name)]);
    const layout = layOut(session);
    if (session.status === "concluded" && session.outcomePosition) {
      const [last] = await source.thoughts(session.id, session.outcomePosition - 1, 1);
      lightPath(layout, last.branch, last.position);
    }
    Object.assign(this, { session, layout, findings: found.findings, moreFindings: Boolean(found.nextOffset) });
    await this.draw();
  }

  /** A reader at the end is carried along by new thoughts; any other is only told of them. */
  async catchUp() {
    const main = byId("main");
    const last = this.timeline.row(this.session.thoughtCount)?.getBoundingClientRect();
    const atEnd = !this.session.thoughtCount || (last && last.bottom < innerHeight + 40);
    const before = this.session.thoughtCount;
    await this.load();
    if (this.session.thoughtCount === before || !main.contains(this.element)) return;
    if (atEnd) (await this.timeline.reach(this.session.thoughtCount))?.scrollIntoView({ block: "nearest" });
    this.arrivals.hidden = Boolean(atEnd);
  }

  draw() {
    redraw(this.head, this.heading(), this.outcome());
    redraw(this.panel, findingList(this), branchChart(this), confidenceChart(this));
    return this.timeline.update();
  }

  heading() {
    const { session } = this;
    const exports = Object.entries(EXPORTS).map(([format, [label, suffix]]) =>
      h("button", { "data-key": format, onclick: () => this.save(format, suffix).catch(notify) }, label),
    );
    return [
      h("h1", { dir: "auto" }, session.title),
      h(
        "div",
        { class: "facts" },
        h("span", { title: session.project }, folderName(session.project)),
        h("span", {}, TOOLS[session.tool]),
        h("span", {}, counted(session.thoughtCount, "thought")),
        when(session.updated),
        h("code", {}, session.id),
        session.replacedBy && !embedded && h("a", { href: linkTo(session.replacedBy) }, "Replaced by a later session"),
        !embedded && h("span", { class: "exports" }, "Export", exports),
      ),
    ];
  }

  outcome() {
    const { session } = this;
    const within = (section) => session.summary.filter((line) => line.section === section);
    const [conclusions, rejected] = [within("conclusions"), within("rejected")];
    const pinned = session.summary.filter((line) => line.pinned && !conclusions.includes(line) && !rejected.includes(line));
    if (!session.outcome && !rejected.length && !pinned.length) return null;
    const isGood = session.status === "concluded" && conclusions.length > 0;
    const title = isGood ? "✓ Conclusion" : conclusions.length ? CONCLUDED_SO_FAR[session.status] : ENDINGS[session.status];
    const list = (heading, lines) =>
      lines.length > 0 && [h("h2", { class: "quiet" }, heading), h("ul", {}, lines.map((line) => this.line("li", line)))];
    return h(
      "section",
      { class: `outcome ${isGood ? "good" : ""}` },
      session.outcome && [
        h("h2", {}, h("a", { href: linkTo(session.id, session.outcomePosition) }, title)),
        conclusions.length ? conclusions.map((line) => this.line("p", line)) : h("p", { dir: "auto" }, session.outcome),
      ],
      list("Pinned", pinned),
      list("Ruled out", rejected),
    );
  }

  /** A line of the summary, which leads to its thought. */
  line(tag, { text, position }) {
    const plain = text.replace(/(?<![\w)\]])\*\*(\S.*?)\*\*(?![\w(])/g, "$1");
    return h(tag, { dir: "auto" }, position ? h("a", { href: linkTo(this.session.id, position) }, plain) : plain);
  }

  async save(format, suffix) {
    const href = URL.createObjectURL(await source.exported(this.session.id, format));
    h("a", { href, download: `${this.session.id}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  go(position, options) {
    history.replaceState(null, "", linkTo(this.session.id, position));
    return this.timeline.select(position, options).catch(notify);
  }

  follow(finding, passage) {
    return this.go(passage.position, { quotes: finding.passages });
  }

  /** Each press goes to the next passage of the open warnings. */
  followNextFinding() {
    const stops = this.findings.filter(isWarning).flatMap((finding) => finding.passages.map((passage) => [finding, passage]));
    if (stops.length) this.follow(...stops[this.findingsFollowed++ % stops.length]);
  }

  showLatest() {
    this.arrivals.hidden = true;
    this.go(this.session.thoughtCount);
  }

  dismiss(finding) {
    source.dismiss(this.session.id, finding.id).then(this.refresh, notify);
  }

  toggleFold(name) {
    if (!this.folded.delete(name)) this.folded.add(name);
    this.draw().catch(notify);
  }
}
