// Routing, the live stream, the keyboard, and the pages that are not a session.
import { byId, h, linkTo, notify, redraw } from "./dom.js";
import { SessionView } from "./session.js";
import { Sidebar } from "./sidebar.js";
import { embedded, setToken, watch } from "./source.js";

const sidebar = embedded ? null : new Sidebar();
let shown = null;
let stream = null;

const showMessage = (title, ...parts) => redraw(byId("main"), h("div", { class: "message" }, h("h1", {}, title), parts));

function showEmpty() {
  showMessage(
    "Nothing has been thought yet",
    h("p", {}, "Connect an agent, and its reasoning appears here as it happens."),
    h("pre", {}, "thoughtline install claude-code"),
    h("p", { class: "quiet" }, "Or claude-desktop, cursor, vscode, codex, gemini or windsurf. Then ask it to think a problem through."),
    h("p", {}, "To see an example first:"),
    h("pre", {}, "thoughtline demo --keep demo.db\nthoughtline view --store demo.db"),
  );
}

function askForToken({ detail }) {
  stream?.abort();
  shown = null;
  if (byId("token")) return;
  const input = h("input", { id: "token", type: "password", required: true, pattern: "\\s*[!-~]+\\s*", "aria-label": "Token" });
  const enter = (event) => {
    event.preventDefault();
    setToken(input.value.trim());
    location.reload();
  };
  byId("sessions").replaceChildren();
  showMessage(
    "This server needs a token",
    h("p", {}, detail.refused ? "That one is unknown or revoked. " : "", "It is kept only while this tab is open."),
    h("form", { onsubmit: enter }, input, h("button", {}, "Open")),
    h("p", { class: "quiet" }, "Whoever runs the server makes one with thoughtline token create --workspace NAME."),
  );
  input.focus();
}

function followChanges(session) {
  stream?.abort();
  // A browser allows a host only six connections, which tabs in the background must not use up.
  if (embedded || document.hidden) return;
  stream = new AbortController();
  let seen = {};
  const onChange = async (now) => {
    const before = seen;
    seen = now;
    if (session && !now.session) await openSession(session);
    else if (now.session !== before.session && shown?.session) shown.refresh();
    if (now.sessions === before.sessions || sidebar.query) return;
    await sidebar.refresh();
    if (!location.hash.slice(2) && sidebar.sessions.length) route();
  };
  watch(session, stream.signal, onChange, (isLive) => {
    Object.assign(byId("connection"), { textContent: isLive ? "Live" : "Reconnecting…", className: isLive ? "live" : "" });
  });
}

async function openSession(name) {
  stream?.abort();
  shown?.timeline.close();
  const view = (shown = new SessionView(name));
  try {
    await view.load();
  } catch (error) {
    if (shown !== view) return;
    shown = null;
    const reason = error.status === 404 ? "It may have been erased, or be in another store." : error.message;
    sidebar?.refresh();
    showMessage("This session cannot be shown", h("p", {}, reason));
    return followChanges("");
  }
  if (shown !== view) return;
  redraw(byId("main"), view.element);
  byId("main").scrollTop = 0;
  if (document.activeElement === document.body) byId("main").focus();
  document.title = `${view.session.title} · Thoughtline`;
  sidebar?.select(view.session.id);
  followChanges(view.session.id);
}

async function route() {
  const [, named, position] = location.hash.split("/");
  toggleMenu(false);
  if (sidebar && !named) await sidebar.load();
  const name = embedded?.session.id ?? (named ? decodeURIComponent(named) : sidebar.sessions[0]?.id);
  if (!name) {
    shown = null;
    showEmpty();
    return followChanges("");
  }
  if (!named) history.replaceState(null, "", linkTo(name));
  if (shown?.name !== name) await openSession(name);
  if (Number(position) && shown?.session) await shown.timeline.select(Number(position));
}

function toggleMenu(open = !document.body.classList.contains("menu-open")) {
  document.body.classList.toggle("menu-open", open);
  byId("menu").setAttribute("aria-expanded", String(open));
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  if (!embedded) localStorage.setItem("theme", root.dataset.theme);
}

const stepThought = (by) => shown?.session && shown.go(shown.timeline.step(by), { block: "nearest" });

const KEYS = {
  j: () => stepThought(1),
  k: () => stepThought(-1),
  f: () => shown?.session && shown.followNextFinding(),
  "]": () => sidebar?.step(1),
  "[": () => sidebar?.step(-1),
  "/": () => {
    toggleMenu(true);
    byId("search").focus();
  },
};

addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    toggleMenu(false);
    byId("main").focus();
  } else if (Object.hasOwn(KEYS, event.key) && !event.ctrlKey && !event.metaKey && !event.target.matches("input, select")) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
addEventListener("hashchange", () => route().catch(notify));
addEventListener("click", (event) => {
  // A link to where we already are changes no hash, yet should scroll there or try again.
  if (!event.defaultPrevented && event.target.closest("a")?.getAttribute("href") === location.hash) route().catch(notify);
});
addEventListener("locked", askForToken);
document.addEventListener("visibilitychange", () => followChanges(shown?.session?.id ?? ""));
byId("menu").addEventListener("click", () => toggleMenu());
byId("theme").addEventListener("click", switchTheme);
document.body.classList.toggle("offline", Boolean(embedded));
if (!embedded && localStorage.getItem("theme")) document.documentElement.dataset.theme = localStorage.getItem("theme");
route().catch(notify);
