// The two small charts: scores by branch, and confidence by step.
import { counted, h, linkTo, svg } from "./dom.js";

export function branchChart(view) {
  const rows = [...view.layout.branches.values()].map((branch) => {
    const isFolded = view.folded.has(branch.name);
    const fold = {
      class: "fold",
      "data-key": `fold-${branch.name}`,
      "aria-label": `${isFolded ? "Unfold" : "Fold"} ${branch.name}`,
      "aria-expanded": String(!isFolded),
      onclick: () => view.toggleFold(branch.name),
    };
    const state = branch.state === "active" ? "" : ` · ${branch.state.replace("_", " ")}`;
    return h(
      "li",
      { style: { "--colour": branch.colour } },
      h("button", fold, isFolded ? "▸" : "▾"),
      h("a", { href: linkTo(view.session.id, branch.firstPosition), title: branch.name }, h("bdi", {}, branch.name)),
      h("span", { class: "figure" }, branch.score?.toFixed(2) ?? ""),
      h("span", { class: "bar", "aria-hidden": "true" }, h("i", { style: { width: `${100 * (branch.score ?? 0)}%` } })),
      h("small", {}, counted(branch.thoughtCount, "thought"), state),
    );
  });
  if (!rows.length) return null;
  const heading = h("h2", { title: "Scores describe the form of the reasoning, not its truth." }, "Score by branch");
  return h("section", {}, heading, h("ul", { class: "scores" }, rows));
}

export function confidenceChart({ session }) {
  const points = session.confidences;
  if (points.length < 2) return null;
  const x = (index) => 38 + (index * 216) / (points.length - 1);
  const y = (value) => 88 - 72 * value;
  const isSparse = points.length <= 8;
  const grid = [0, 0.5, 1].map((level) => [
    svg("line", { x1: 24, x2: 268, y1: y(level), y2: y(level) }),
    svg("text", { x: 18, y: y(level) + 3, "text-anchor": "end" }, String(level)),
  ]);
  const marks = points.map(({ position, number, value }, index) => [
    svg(
      "a",
      { href: linkTo(session.id, position), tabindex: isSparse ? null : -1 },
      svg("circle", { cx: x(index), cy: y(value), r: isSparse ? 3.5 : 1.5 }, svg("title", {}, `Thought ${number}: ${value}`)),
    ),
    isSparse && svg("text", { class: "value", x: x(index), y: y(value) - 7, "text-anchor": "middle" }, value.toFixed(2)),
    (isSparse || index % (points.length - 1) === 0) && svg("text", { x: x(index), y: 103, "text-anchor": "middle" }, String(number)),
  ]);
  const line = svg("polyline", { points: points.map(({ value }, index) => `${x(index)},${y(value)}`).join(" ") });
  const title = `Confidence by ${session.tool === "recursive" ? "iteration" : "step"}`;
  const chart = svg("svg", { class: "confidence", viewBox: "0 0 272 108", role: "group", "aria-label": title }, grid, line, marks);
  return h("section", {}, h("h2", {}, title), chart);
}
