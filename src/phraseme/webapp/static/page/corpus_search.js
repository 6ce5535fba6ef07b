// The concordancer: the lines of a word, a phrase, a pattern, or a collocation from the sketch.
import { SORT_LABELS, renderLine } from "./concordance.js";
import { createElement, formatCount, setChildren } from "./dom.js";
import { createQueryForm, enableArrowKeys } from "./explorer_view.js";
import { getLanguageAttributes, renderTerm } from "./text.js";

const EXAMPLE_PATTERNS = ["ADJ NOUN", "[lemma=take] []{0,3} into account", "(up | down)"];

/** `onBack` returns to the word sketch. */
export function createSearchView(onBack) {
  const form = createQueryForm("Word, phrase or pattern", "Search", (text) =>
    startSearch({ body: { text }, title: ["“", renderTerm(text, { dir: "auto" }), "”"], expression: text.trim() }),
  );
  const examples = EXAMPLE_PATTERNS.map((pattern, index) => [index > 0 && ", ", createElement("code", {}, pattern)]);
  const hint = createElement("p", { class: "small" }, "Words match in any inflection. Patterns look like ", examples, ".");
  const heading = createElement("h2", { tabindex: -1 });
  const lineList = createElement("ul", { class: "lines", ...getLanguageAttributes() });
  const sortSelect = createElement(
    "select",
    { "aria-label": "Order of lines", onchange: () => loadPage(0) },
    Object.entries({ ...SORT_LABELS, match: "By the match" }).map(([value, label]) => createElement("option", { value }, label)),
  );
  const expandCheckbox = createElement("input", {
    type: "checkbox",
    onchange: (event) => lineList.classList.toggle("expanded", event.target.checked),
  });
  const shortcut = createElement("kbd", { "aria-hidden": "true" }, "+");
  const addButton = createElement("button", { onclick: addEntry, "aria-keyshortcuts": "+" }, "Add as an entry", shortcut);
  const backButton = createElement("button", { class: "quiet", onclick: onBack }, "Back to the sketch");
  const moreButton = createElement("button", { onclick: loadMore }, "More lines");
  const controls = [createElement("label", {}, expandCheckbox, " Whole sentences"), sortSelect, addButton, backButton];
  const results = createElement("div", { class: "search-results", hidden: true }, createElement("div", { class: "result-bar" }, heading, controls), lineList, moreButton);
  let search = null; // {body, title, expression, isPattern}

  async function startSearch(newSearch) {
    search = newSearch;
    results.hidden = true;
    backButton.hidden = !search.body.collocation;
    if (await loadPage(0)) (lineList.firstChild ?? heading).focus();
    else form.input.focus();
  }

  async function loadPage(offset) {
    const page = await form.sendRequest("search", { ...search.body, sort: sortSelect.value, offset });
    if (!page) return false;
    if (offset === 0) setChildren(lineList);
    lineList.append(...page.lines.map(renderFocusableLine));
    if (offset === 0) lineList.firstChild?.setAttribute("tabindex", 0);
    search.isPattern = page.is_pattern;
    const rate = page.per_million.toLocaleString("en", { maximumSignificantDigits: 3 });
    const summary = page.total ? `${formatCount(page.total, "line")}, ${rate} per million words` : "No match";
    setChildren(heading, search.title, " ", createElement("small", {}, summary));
    moreButton.hidden = lineList.children.length >= page.total;
    addButton.hidden = page.is_pattern && !page.total;
    results.hidden = false;
    return true;
  }

  async function loadMore() {
    const offset = lineList.children.length;
    if (await loadPage(offset)) lineList.children[offset]?.focus();
  }

  function renderFocusableLine(line) {
    const item = renderLine(line);
    item.tabIndex = -1;
    item.onkeydown = (event) => event.key === "Enter" && item.classList.toggle("expanded");
    return item;
  }

  /** A pattern is no expression, so the words of the current line are added in its place. */
  function addEntry() {
    if (results.hidden || addButton.hidden) return;
    const marks = [...lineList.querySelectorAll("[tabindex='0'] mark")];
    form.addEntry(search.isPattern ? marks.map((mark) => mark.textContent).join(" ") : search.expression);
  }

  function showCollocation({ query, title, expression }) {
    form.input.value = "";
    form.input.focus();
    return startSearch({ body: { collocation: query }, title, expression });
  }

  enableArrowKeys(lineList, () => [...lineList.children]);
  return {
    title: "Concordancer",
    element: createElement("div", { class: "explorer-view" }, form.element, hint, form.messages, results),
    input: form.input,
    focus: () => form.input.focus(),
    isFromSketch: () => Boolean(search?.body.collocation),
    addEntry,
    showCollocation,
  };
}
