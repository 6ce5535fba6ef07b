// The keyword-in-context concordance. A click expands a line to its whole sentence.
import { createElement, formatCount, renderHighlights, setChildren } from "./dom.js";
import { callApi } from "./session.js";
import { getLanguageAttributes, renderDocumentName, renderHint } from "./text.js";

export const SORT_LABELS = { position: "In text order", left: "By left context", right: "By right context" };

function toggleLine(event) {
  // A click that ends a text selection must not change the layout.
  if (getSelection().isCollapsed) event.currentTarget.classList.toggle("expanded");
}

export function renderLine(line) {
  const [leftContext, ...matchAndRightContext] = renderHighlights(line.segments);
  return createElement(
    "li",
    { onclick: toggleLine },
    createElement("span", { class: "left-context" }, createElement("span", {}, leftContext)),
    createElement("span", { class: "right-context" }, matchAndRightContext, " "),
    renderDocumentName(line.document),
  );
}

export function renderConcordance({ key, is_candidate: isCandidate, concordance: firstPage }) {
  const lineList = createElement("ul", { class: "lines", ...getLanguageAttributes() });
  const moreButton = createElement("button", { onclick: () => loadPage(lineList.children.length) }, "More lines");
  const sortSelect = createElement(
    "select",
    { "aria-label": "Order of lines", onchange: () => loadPage(0) },
    Object.entries(SORT_LABELS).map(([value, label]) => createElement("option", { value }, label)),
  );
  const expandCheckbox = createElement("input", {
    type: "checkbox",
    onchange: (event) => lineList.classList.toggle("expanded", event.target.checked),
  });
  let latestRequestId = 0;

  function appendPage(page) {
    lineList.append(...page.lines.map(renderLine));
    moreButton.hidden = lineList.children.length >= page.total;
  }

  async function loadPage(offset) {
    const requestId = ++latestRequestId;
    const page = await callApi("concordance", { key, sort: sortSelect.value, offset });
    if (requestId !== latestRequestId) return;
    if (offset === 0) setChildren(lineList);
    appendPage(page);
  }

  appendPage(firstPage);
  const title = `Concordance · ${formatCount(firstPage.total, "line")}`;
  return createElement(
    "section",
    {},
    createElement(
      "div",
      { class: "heading" },
      createElement("h3", {}, title, createElement("small", {}, "each occurrence in context")),
      renderHint(createElement("label", {}, expandCheckbox, " Whole sentences "), sortSelect),
    ),
    !isCandidate && createElement("p", { class: "small" }, "Contiguous matches of these words, in any inflection."),
    lineList,
    moreButton,
  );
}
