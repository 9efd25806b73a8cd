// One thought's row.
import { h, linkTo, when } from "./dom.js";
import { gutter } from "./lanes.js";

const SHORT_DIFF_CHARS = 700;

const badge = (text, kind = "") => h("span", { class: `badge ${kind}` }, text);

function thoughtBody(thought) {
  const body = h("div", { class: "prose" });
  // The server renders this from Markdown with raw HTML and images off; the page's policy forbids scripts besides.
  body.innerHTML = thought.html;
  for (const link of body.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  return body;
}

function revisionDiff(thought) {
  if (!thought.diff.length) return null;
  const tags = { same: "span", removed: "del", added: "ins" };
  const length = thought.diff.reduce((sum, change) => sum + change.text.length, 0);
  return h(
    "details",
    { class: "diff", open: length < SHORT_DIFF_CHARS },
    h("summary", {}, `Changes from thought ${thought.revises.number}`),
    h("p", {}, thought.diff.map((change) => h(tags[change.kind], {}, change.text))),
  );
}

function findingBadges(thought, view) {
  const own = view.findings.filter(
    (finding) => finding.sure && finding.status === "open" && finding.passages.some((each) => each.thought === thought.id),
  );
  return own.map((finding) => {
    const other = finding.passages.find((each) => each.thought !== thought.id) ?? finding.passages[0];
    const label = `⚠ ${finding.kind}${other.thought === thought.id ? "" : ` · see ${other.number}`}`;
    return h("button", { class: "badge warning", title: finding.message, onclick: () => view.follow(finding, other) }, label);
  });
}

function thoughtHeading(thought, view, branch) {
  const { session } = view;
  const isOutcome = thought.position === session.outcomePosition && session.status === "concluded";
  return h(
    "header",
    {},
    h("a", { class: "number", href: linkTo(session.id, thought.position), title: "Link to this thought" }, thought.number),
    thought.branch !== "main" && h("bdi", { class: "branch-name", style: { color: branch.colour } }, thought.branch),
    thought.kind && badge(thought.kind),
    thought.confidence !== null && badge(`confidence ${thought.confidence.toFixed(2)}`),
    thought.revises &&
      h("a", { class: "badge revision", href: linkTo(session.id, thought.revises.position) }, `revises ${thought.revises.number}`),
    thought.superseded && badge("superseded"),
    isOutcome && badge("✓ conclusion", "good"),
    findingBadges(thought, view),
    when(thought.created),
  );
}

export function thoughtRow(thought, view) {
  const branch = view.layout.branches.get(thought.branch);
  const isDead = branch.state === "dead_end";
  const isLast = thought.position === branch.lastPosition;
  const states = { superseded: thought.superseded, dead: isDead, folded: view.folded.has(branch.name) };
  const classes = Object.keys(states).filter((name) => states[name]);
  return h(
    "article",
    {
      class: ["thought", ...classes].join(" "),
      tabindex: -1,
      "data-position": thought.position,
      "data-key": `thought-${thought.position}`,
      "aria-label": `Thought ${thought.number}`,
    },
    gutter(view.layout, thought),
    h(
      "div",
      { class: "card" },
      thoughtHeading(thought, view, branch),
      thoughtBody(thought),
      revisionDiff(thought),
      thought.keyPoints.length > 0 && h("ul", { class: "aside" }, thought.keyPoints.map((point) => h("li", {}, point))),
      thought.withdrawn.map((claim) => h("p", { class: "aside" }, "Later withdrawn: ", h("del", {}, claim))),
      thought.crossReferences.map((link) =>
        h("p", { class: "aside" }, `↳ ${link.kind.replace("_", " ")} `, h("b", {}, link.toBranch), `: ${link.reason}`),
      ),
      isLast && isDead && h("p", { class: "ending" }, h("b", {}, "✕ Dead end. "), branch.reason),
      isLast && branch.mergedInto && h("p", { class: "ending" }, "Merged into ", h("b", {}, branch.mergedInto)),
    ),
  );
}

/** Where a quote lies in a row. Only letters and digits are compared, since Markdown's marks are gone from the page. */
export function findQuote(row, quote) {
  const isLetter = (character) => /[\p{L}\p{N}]/u.test(character);
  const walker = document.createTreeWalker(row.querySelector(".prose"), NodeFilter.SHOW_TEXT);
  const places = [];
  let letters = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const [offset, character] of node.data.split("").entries()) {
      if (!isLetter(character)) continue;
      letters += character;
      places.push([node, offset]);
    }
  }
  const sought = quote.split("").filter(isLetter).join("");
  const start = sought ? letters.indexOf(sought) : -1;
  if (start < 0) return null;
  const [lastNode, lastOffset] = places[start + sought.length - 1];
  const range = new Range();
  range.setStart(...places[start]);
  range.setEnd(lastNode, lastOffset + 1);
  return range;
}
