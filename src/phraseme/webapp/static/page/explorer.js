// The panel that holds the word sketch and the concordancer.
import { createSearchView } from "./corpus_search.js";
import { createElement, getElement } from "./dom.js";
import { getKeyName } from "./events.js";
import { getSelectedRow } from "./list.js";
import { createSketchView } from "./sketch.js";

const VIEW_KEYS = { w: "sketch", q: "search" };

let panel = null; // Built on first use.
let views = {};

function showView(name) {
  for (const [viewName, view] of Object.entries(views)) {
    view.element.hidden = viewName !== name;
    view.tab.ariaPressed = viewName === name;
  }
  panel.dataset.view = name;
}

function switchView(name) {
  showView(name);
  views[name].focus();
}

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [key, view] = [getKeyName(event), views[panel.dataset.view]];
  if (key === "Escape") {
    event.preventDefault();
    return view.isFromSketch?.() ? switchView("sketch") : panel.close();
  }
  if (event.target.matches("input:not([type=checkbox]), select")) return;
  const isEnabled = localStorage.keys !== "off" && !event.repeat;
  let action = null;
  if (key === "/") action = () => view.input.select();
  else if (key === "+" || key === "=") action = view.addEntry;
  else if (key in VIEW_KEYS) action = () => switchView(VIEW_KEYS[key]);
  if (isEnabled && action) {
    event.preventDefault();
    action();
  }
}

function buildPanel() {
  const search = createSearchView(() => switchView("sketch"));
  const sketch = createSketchView((collocation) => {
    showView("search");
    return search.showCollocation(collocation);
  });
  views = { sketch, search };
  for (const [key, name] of Object.entries(VIEW_KEYS)) {
    const shortcut = createElement("kbd", { "aria-hidden": "true" }, key.toUpperCase());
    const attributes = { class: "quiet", "aria-keyshortcuts": key, onclick: () => switchView(name) };
    views[name].tab = createElement("button", attributes, views[name].title, shortcut);
  }
  const closeButton = createElement("button", { class: "quiet", onclick: () => panel.close() }, "Close");
  panel = createElement(
    "dialog",
    { id: "explorer", class: "card", "aria-label": "Explore the corpus", onkeydown: handleKey },
    createElement("div", { class: "explorer-tabs" }, sketch.tab, search.tab, closeButton),
    sketch.element,
    search.element,
  );
  document.body.append(panel);
}

/** Open "sketch" or "search". An empty field starts with the selected entry, or its longest word. */
export function openExplorer(name) {
  if (!panel) buildPanel();
  getElement("list").focus(); // Closing a dialog returns the focus to the element that had it.
  showView(name);
  panel.showModal();
  const { input } = views[name];
  const expression = getSelectedRow()?.expression ?? "";
  const [longestWord] = expression.split(" ").toSorted((first, second) => second.length - first.length);
  input.value ||= name === "sketch" ? longestWord : expression;
  input.focus();
  input.select();
}
