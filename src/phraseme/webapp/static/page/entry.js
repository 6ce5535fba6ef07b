// The detail pane: examples, feature contributions, variants, nested entries and the concordance.
import { renderContributions, renderDispersion } from "./charts.js";
import { renderConcordance } from "./concordance.js";
import { createElement, formatNumber, getElement, renderHighlights, setChildren } from "./dom.js";
import { entryList, getSelectedRow, selectEntry } from "./list.js";
import { callApi, state, waitForWrites } from "./session.js";
import { renderFields, renderTranslations } from "./termbase.js";
import {
  STATUSES,
  formatScore,
  getDirection,
  getLanguageAttributes,
  renderDocumentName,
  renderQuotedTerm,
  renderTerm,
} from "./text.js";
import { renderTrend } from "./trends.js";

const MAX_VISIBLE_FORMS = 8;
const PREFETCH_DELAY_MS = 40; // Lets the browser paint the current entry first.
const ORIGIN_LABELS = {
  added: "Added in this review",
  absent: "No longer in the lexicon; its decision is kept",
};

let isFetching = false;
let isStale = false;
let prefetched = null; // {key, promise} for the entry after the selection.
let rendered = { key: "", json: "" };

const fetchEntry = (key) => waitForWrites().then(() => callApi("entry", { key }));

/** The heading is rendered before the request, so a keystroke decides the entry that is displayed. */
export async function showEntry(row) {
  setChildren(getElement("entry-heading"), row && renderHeading(row));
  getElement("entry-heading").dir = getDirection();
  getElement("details").ariaBusy = row?.key !== rendered.key;
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  try {
    while (isStale) {
      isStale = false;
      const key = getSelectedRow()?.key;
      const cachedEntry = key && key === prefetched?.key && (await prefetched.promise);
      const entry = key && (cachedEntry || (await fetchEntry(key)));
      prefetched = null;
      if (key === getSelectedRow()?.key) showDetails(entry);
    }
    prefetchNextEntry();
  } finally {
    isFetching = false;
  }
}

function prefetchNextEntry() {
  const key = entryList.rows[entryList.selectedIndex + 1]?.key;
  if (!key) return;
  const delay = new Promise((resolve) => setTimeout(resolve, PREFETCH_DELAY_MS));
  prefetched = { key, promise: delay.then(() => fetchEntry(key)).catch(() => null) };
}

/** An unchanged entry is not rendered again, which keeps the loaded concordance lines. */
function showDetails(entry) {
  const current = { key: entry?.key, json: JSON.stringify([entry, state.corpus.error]) };
  if (current.json !== rendered.json) setChildren(getElement("details"), entry && renderDetails(entry));
  if (current.key !== rendered.key) getElement("entry").scrollTop = 0;
  rendered = current;
  getElement("details").ariaBusy = false;
  updateEvidencePlaceholder();
}

export function updateEvidencePlaceholder() {
  const placeholder = getElement("evidence-placeholder");
  if (!placeholder) return;
  const { stage, progress, error } = state.corpus;
  const percentage = progress == null ? "" : ` ${Math.round(100 * progress)}%`;
  const loadingMessage = `Reading the corpus for evidence and concordances. ${stage}${percentage}…`;
  placeholder.textContent = error || (stage ? loadingMessage : "There is no evidence for this entry.");
}

function renderHeading(row) {
  const unit = row.count === 1 ? "occurrence" : "occurrences";
  const statistics = createElement(
    "bdi",
    { dir: "ltr" },
    row.count != null && [createElement("b", {}, formatNumber(row.count)), ` ${unit}`],
    row.count != null && row.score != null && " · ",
    row.score != null && ["score ", createElement("b", {}, formatScore(row.score))],
  );
  return [
    createElement("h2", { class: "headword", ...getLanguageAttributes() }, row.expression),
    row.category && createElement("span", { class: "chip" }, row.category),
    row.status && createElement("span", { class: `chip ${row.status}` }, STATUSES[row.status].label),
    createElement("span", { class: "statistics" }, statistics),
  ];
}

/** `gloss` explains a technical `title` to non-specialists. Empty `content` omits the section. */
function renderSection(title, content, gloss) {
  const heading = createElement("h3", {}, title, gloss && createElement("small", {}, gloss));
  return content && createElement("section", {}, heading, content);
}

function renderDetails(entry) {
  const evidence = entry.contributions
    ? renderContributions(entry.contributions, entry.legend)
    : createElement("p", { id: "evidence-placeholder", class: "small" });
  const dispersion = entry.dispersion?.matching_document_count > 0 && renderDispersion(entry.dispersion);
  const columns = [
    renderSection("Evidence", evidence, "what raises or lowers the score"),
    [
      renderSection("Trend", renderTrend(entry), "its rate over time"),
      renderSection("Variants", renderForms(entry.variants), "forms in the text"),
      renderSection("Merged into", renderLinks(entry.merge_target ? [entry.merge_target] : [])),
      renderSection("Merged here", renderLinks(entry.merge_sources)),
      renderSection("Dispersion", dispersion, "where it occurs"),
      renderSection("Nested in", renderLinks(entry.outer_entries), "longer entries"),
      renderSection("Contains", renderLinks(entry.inner_entries), "shorter entries"),
    ],
  ];
  return [
    renderMetadata(entry),
    renderNotes(entry),
    renderFields(entry),
    renderSection("Translations", renderTranslations(entry), "a number approves one, T edits them"),
    renderSection("Examples", renderExamples(entry)),
    createElement("div", { class: "columns" }, columns.map((column) => createElement("div", {}, column))),
    entry.concordance && renderConcordance(entry),
  ];
}

/** The entry's own note, then those of the entries that are merged into it. */
function renderNotes({ note, merge_sources: mergeSources }) {
  const renderNote = (text, ...attribution) =>
    text && createElement("p", { class: "note", dir: "auto" }, text, attribution);
  const renderAttribution = (source) => createElement("bdi", { class: "source" }, "from ", renderQuotedTerm(source.expression));
  return [renderNote(note), mergeSources.map((source) => renderNote(source.note, " ", renderAttribution(source)))];
}

function renderMetadata(entry) {
  const isEdited = entry.original_expression !== entry.expression;
  const items = [
    entry.pattern && createElement("span", { title: "Part-of-speech pattern" }, entry.pattern),
    entry.known != null && (entry.known ? "In the dictionary" : "Not in the dictionary"),
    isEdited && ["Discovered as ", renderQuotedTerm(entry.original_expression)],
    ORIGIN_LABELS[entry.origin],
  ].filter(Boolean);
  const line = createElement("bdi", { dir: "ltr" }, items.map((item, index) => [index > 0 && " · ", item]));
  return createElement("p", { class: "metadata", dir: getDirection() }, line);
}

function renderExamples({ examples, dispersion }) {
  if (!examples.length) return null;
  const hasOneDocument = dispersion?.document_count === 1;
  const items = examples.map((line) =>
    createElement(
      "li",
      { class: "example" },
      renderHighlights(line.segments),
      " ",
      !hasOneDocument && renderDocumentName(line.document),
    ),
  );
  return createElement("ul", { class: "examples", ...getLanguageAttributes() }, items);
}

const renderFormList = (items) => createElement("ul", { class: "forms", dir: getDirection() }, items);

function renderForms(forms) {
  if (!forms.length) return null;
  const items = forms.map(({ form, count }) =>
    createElement("li", {}, renderTerm(form), count > 0 && createElement("small", {}, formatNumber(count))),
  );
  const collapsedItems = items.splice(MAX_VISIBLE_FORMS);
  const summary = createElement("summary", {}, `${formatNumber(collapsedItems.length)} more`);
  return [
    renderFormList(items),
    collapsedItems.length > 0 && createElement("details", {}, summary, renderFormList(collapsedItems)),
  ];
}

function renderLinks(entries) {
  if (!entries.length) return null;
  const items = entries.map((entry) => {
    // The list row has any decision that was made after this entry was fetched.
    const { status } = entryList.rows.find((row) => row.key === entry.key) ?? entry;
    const onclick = () => selectEntry(entry.key);
    return createElement(
      "li",
      {},
      createElement("button", { class: "link", onclick }, renderTerm(entry.expression)),
      createElement("small", {}, entry.count != null && formatNumber(entry.count), " ", STATUSES[status]?.icon),
    );
  });
  return renderFormList(items);
}
