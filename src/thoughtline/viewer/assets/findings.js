// What the checks found, each with its passages.
import { h, linkTo } from "./dom.js";
import { embedded } from "./source.js";

const METHODS = {
  judge: "by the model",
  wording: "by wording",
  graph: "by its reasons",
  links: "by cross-references",
  rival: "between rivals",
  calculation: "by calculation",
  retry: "sent again",
};

export const isWarning = (finding) => finding.sure && finding.status === "open";

function citation(cited) {
  const parts = [h("b", {}, "↗"), h("span", {}, h("small", {}, `From ${cited.source}: `), cited.quote)];
  if (!cited.session || embedded) return h("div", { class: "passage" }, parts);
  return h("a", { class: "passage", href: linkTo(cited.session, cited.position) }, parts);
}

function findingCard(finding, view) {
  const isOpen = finding.status === "open";
  const passages = finding.passages.map((passage, index) => {
    const follow = (event) => {
      event.preventDefault();
      view.follow(finding, passage);
    };
    const link = { class: "passage", href: linkTo(view.session.id, passage.position), "data-key": `${finding.id}-${index}` };
    return h("a", { ...link, onclick: follow }, h("b", {}, passage.number), h("span", {}, passage.quote));
  });
  return h(
    "li",
    { class: `finding ${isWarning(finding) ? "warning" : ""}` },
    h(
      "header",
      {},
      h("b", {}, finding.kind),
      h("small", {}, `${finding.score.toFixed(2)} ${METHODS[finding.method] ?? finding.method}`),
      !isOpen && h("span", { class: "badge" }, finding.status),
      isOpen && !embedded && h("button", { onclick: () => view.dismiss(finding) }, "Dismiss"),
    ),
    isOpen && h("p", {}, finding.message),
    finding.cited.map(citation),
    passages,
  );
}

function findingGroup(view, name, findings, openAtFirst) {
  if (!findings.length) return null;
  const remember = (event) => view.openGroups.set(name, event.target.open);
  return h(
    "details",
    { open: view.openGroups.get(name) ?? openAtFirst, ontoggle: remember },
    h("summary", { "data-key": name }, `${name} (${findings.length})`),
    h("ul", {}, findings.map((finding) => findingCard(finding, view))),
  );
}

export function findingList(view) {
  const warnings = view.findings.filter(isWarning);
  const settled = view.findings.filter((finding) => finding.status !== "open");
  const unsure = view.findings.filter((finding) => finding.status === "open" && !finding.sure);
  return h(
    "section",
    { class: "findings" },
    h("h2", {}, "Findings"),
    warnings.length
      ? h("ul", {}, warnings.map((finding) => findingCard(finding, view)))
      : h("p", { class: "quiet" }, "No open warnings."),
    findingGroup(view, "Settled", settled, !warnings.length && settled.length <= 2),
    findingGroup(view, "Less certain", unsure, false),
    view.moreFindings && h("p", { class: "quiet" }, "There are more; an export has them all."),
  );
}
