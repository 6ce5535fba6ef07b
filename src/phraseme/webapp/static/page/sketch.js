// The word sketch: a card of collocates for each grammatical relation.
import { createElement, formatCount, formatNumber, setChildren } from "./dom.js";
import { createQueryForm, enableArrowKeys } from "./explorer_view.js";
import { STATUSES, capitalizeText, getDirection, renderTerm } from "./text.js";

const VISIBLE_COLLOCATE_COUNT = 10;
const TAG_NAMES = { NOUN: "noun", VERB: "verb", ADJ: "adjective", ADV: "adverb", ADP: "preposition", AUX: "auxiliary" };
const HINT = "Each row has a count and a logDice. Press one for its concordance. ★ marks an entry of this list, and + adds one.";

const getTagName = (tag) => TAG_NAMES[tag] ?? tag;

/** `onSelect` receives the query and the labels of a collocation, to show its concordance. */
export function createSketchView(onSelect) {
  const form = createQueryForm("Word", "Sketch", (word) => loadSketch({ word }));
  const results = createElement("div", { class: "sketch" });
  let latestQuery = null;
  let focused = null; // {id, expression} of the row that had the focus last.

  const findFocusedRow = () => [...results.querySelectorAll(".collocate")].find((row) => row.dataset.id === focused?.id);

  async function loadSketch(query) {
    const sketch = await form.sendRequest("sketch", query);
    latestQuery = sketch && query;
    if (!sketch) return form.messages[0].textContent && setChildren(results);
    setChildren(results, renderHeading(sketch), renderRelations(sketch));
    const row = findFocusedRow();
    if (row?.parentElement.hidden) row.closest("section").lastChild.click();
    (row ?? results.querySelector(".collocate"))?.focus({ preventScroll: !row });
  }

  function renderHeading({ word, tag, count, alternatives }) {
    const renderAlternative = (other) =>
      createElement(
        "button",
        { class: "link", onclick: () => loadSketch({ word: other.word, tag: other.tag }) },
        renderTerm(other.word),
        ` (${getTagName(other.tag)}, ${formatNumber(other.count)})`,
      );
    return createElement(
      "div",
      { class: "sketch-heading" },
      createElement("h2", { class: "headword" }, renderTerm(word)),
      createElement("span", { class: "chip" }, getTagName(tag)),
      createElement("span", { class: "muted" }, formatCount(count, "occurrence")),
      alternatives.length > 0 && [createElement("span", { class: "muted" }, "Also:"), alternatives.map(renderAlternative)],
    );
  }

  function renderRelations(sketch) {
    if (!sketch.relations.length) return createElement("p", {}, "This word has no collocation in the corpus.");
    return [
      createElement("p", { class: "small" }, HINT),
      createElement("div", { class: "relations" }, sketch.relations.map((relation) => renderRelation(sketch, relation))),
    ];
  }

  function renderRelation(sketch, { name, count, collocates }) {
    const items = collocates.map((collocate, index) =>
      createElement("li", { hidden: index >= VISIBLE_COLLOCATE_COUNT }, renderCollocate(sketch, name, collocate, index)),
    );
    const list = createElement("ul", { dir: getDirection() }, items);
    enableArrowKeys(list, () => [...list.querySelectorAll("li:not([hidden]) button")]);
    function showAll(event) {
      for (const item of items) item.hidden = false;
      items[VISIBLE_COLLOCATE_COUNT].firstChild.focus();
      event.currentTarget.remove();
    }
    const hiddenCount = items.length - VISIBLE_COLLOCATE_COUNT;
    return createElement(
      "section",
      {},
      createElement("h3", {}, capitalizeText(name), " ", createElement("small", {}, formatNumber(count))),
      list,
      hiddenCount > 0 && createElement("button", { class: "quiet small", onclick: showAll }, `${hiddenCount} more`),
    );
  }

  function renderCollocate(sketch, relation, { id, word, count, logdice, example, expression, entry }, index) {
    const query = { word_id: sketch.id, relation, collocate_id: id };
    const identity = { id: Object.values(query).join(" "), expression };
    const title = [renderTerm(sketch.word), ` · ${relation}: `, renderTerm(word)];
    const onclick = () => {
      focused = identity; // Safari does not focus a button on a click.
      onSelect({ query, title, expression });
    };
    const mark = entry && ["★ ", renderTerm(entry.expression), entry.status && ` ${STATUSES[entry.status].icon}`];
    return createElement(
      "button",
      { class: "collocate", "data-id": identity.id, tabindex: index ? -1 : 0, title: example, onclick, onfocus: () => (focused = identity) },
      createElement("span", {}, renderTerm(word), entry && createElement("small", { class: "listed" }, mark)),
      createElement("span", { class: "numeric" }, formatNumber(count)),
      createElement("span", { class: "numeric" }, logdice.toFixed(1)),
    );
  }

  return {
    title: "Word sketch",
    element: createElement("div", { class: "explorer-view" }, form.element, form.messages, results),
    input: form.input,
    focus: () => (findFocusedRow() ?? form.input).focus(),
    addEntry: () => findFocusedRow() && form.addEntry(focused.expression, () => loadSketch(latestQuery)),
  };
}
