// An entry's definition, synonyms and own columns, its translations and the parallel concordance.
import { showError, showStatus } from "./alerts.js";
import { openDialog, renderField } from "./dialog.js";
import { createElement, formatNumber, renderHighlights } from "./dom.js";
import { saveChange } from "./editing.js";
import { getSelectedRow, refreshRows } from "./list.js";
import { callApi, enqueueWrite, waitForWrites } from "./session.js";
import { capitalizeText, getLanguageAttributes, renderHint, renderQuotedTerm } from "./text.js";

export const MAX_TRANSLATION_KEYS = 9;
const MAX_VISIBLE_PAIRS = 5;
const ROLE_LABELS = { target: "Approved translations, the preferred one first", forbidden: "Forbidden translations" };
const LIST_HINT = "Separate several terms with semicolons.";

const fetchEntry = (key) => waitForWrites().then(() => callApi("entry", { key }));
const getLabel = (field) => ROLE_LABELS[field.role] ?? capitalizeText(field.header.replaceAll("_", " "));

/** Approve or forbid the translation at `index` of the entry `key`, or withdraw that. */
export async function toggleTranslation(key, index, forbid = false) {
  if (!key) return;
  const { form, is_added: isAdded } = await enqueueWrite(() => callApi("translation", { key, index, forbid }));
  if (form == null) return showStatus(`There is no translation ${index + 1}. Press T to type one.`);
  const label = isAdded ? (forbid ? "Forbade" : "Approved") : "Withdrew";
  showStatus(`${label} “`, createElement("bdi", {}, form), "”");
  await refreshRows();
}

/** Open a dialog that edits `fields`. Only the values that differ from the entry's are sent. */
function openFieldsDialog(title, entry, fields, controls, extraContent = null) {
  const content = [fields.map((field, index) => renderField(getLabel(field), controls[index])), extraContent];
  openDialog([title, renderQuotedTerm(entry.expression)], [content, renderHint(LIST_HINT)], { Save: "primary" }, (values) => {
    const cells = fields
      .map((field, index) => [field.header, controls[index].value, field.value])
      .filter(([, value, initialValue]) => value !== initialValue);
    if (values.new_value) cells.push([values.new_header, values.new_value]);
    return saveChange("edit", { key: entry.key, cells: Object.fromEntries(cells) }, "Saved the entry");
  });
  controls[0].setSelectionRange(controls[0].value.length, controls[0].value.length);
}

/** An <input> would drop the line breaks of a cell. */
const renderTextArea = (text, rows = 1) => createElement("textarea", { rows, dir: "auto" }, text);

/** Edit the translations. `draft`, by default the best proposal if none is approved, is added. */
export async function openTranslationDialog(key = getSelectedRow()?.key, draft = "") {
  if (!key) return;
  const entry = await fetchEntry(key);
  const fields = entry.fields.filter((field) => field.role);
  const proposal = draft || (!fields[0].value && entry.translations.find(({ status }) => !status)?.form);
  const approvedText = [fields[0].value, proposal].filter(Boolean).join("; ");
  openFieldsDialog("Translate ", entry, fields, [approvedText, fields[1].value].map((text) => renderTextArea(text, 2)));
}

export async function openDefinitionDialog() {
  const key = getSelectedRow()?.key;
  if (!key) return;
  const entry = await fetchEntry(key);
  const fields = entry.fields.filter((field) => !field.role);
  const controls = fields.map((field, index) => renderTextArea(field.value, index ? 1 : 3));
  const newColumn = createElement(
    "div",
    { class: "new-column" },
    renderField("New column", createElement("input", { name: "new_header", autocomplete: "off", dir: "auto" })),
    renderField("Its value", createElement("input", { name: "new_value", autocomplete: "off", dir: "auto" })),
  );
  openFieldsDialog("Define ", entry, fields, controls, newColumn);
}

export function renderFields({ fields }) {
  const items = fields
    .filter((field) => field.value && !field.role)
    .map((field) => [createElement("dt", {}, getLabel(field)), createElement("dd", {}, createElement("bdi", {}, field.value))]);
  return items.length > 0 && createElement("dl", { class: "fields" }, items);
}

function renderTranslation(key, { form, count, status }, index) {
  const renderButton = (attributes, run, ...label) =>
    createElement("button", { ...attributes, onclick: () => run().catch((error) => showError(error.message)) }, label);
  const isForbidden = status === "forbidden";
  return createElement(
    "li",
    { class: status },
    createElement("kbd", { "aria-hidden": "true" }, index < MAX_TRANSLATION_KEYS && index + 1),
    renderButton(
      { class: "link", "aria-pressed": String(Boolean(status) && !isForbidden) },
      () => toggleTranslation(key, index),
      createElement("bdi", {}, form),
    ),
    count > 0 && createElement("small", {}, formatNumber(count)),
    status && createElement("span", { class: `chip ${isForbidden ? "reject" : "accept"}` }, status),
    createElement(
      "span",
      { class: "translation-actions" },
      renderButton({ class: "quiet", "aria-label": `Edit ${form}` }, () => openTranslationDialog(key, status ? "" : form), "Edit"),
      renderButton(
        { class: "quiet", "aria-label": `Forbid ${form}`, "aria-pressed": String(isForbidden) },
        () => toggleTranslation(key, index, true),
        "Forbid",
      ),
    ),
  );
}

function renderPairs(pairs) {
  const renderList = (items) => createElement("ul", { class: "pairs" }, items);
  const items = pairs.map(({ source, target }) =>
    createElement(
      "li",
      {},
      createElement("p", getLanguageAttributes(), renderHighlights(source)),
      createElement("p", { dir: "auto" }, renderHighlights(target)),
    ),
  );
  const collapsedItems = items.splice(MAX_VISIBLE_PAIRS);
  const summary = createElement("summary", {}, `${formatNumber(collapsedItems.length)} more`);
  return [renderList(items), collapsedItems.length > 0 && createElement("details", {}, summary, renderList(collapsedItems))];
}

export function renderTranslations({ key, translations, pairs }) {
  if (!translations.length && !pairs.length) return null;
  const items = translations.map((translation, index) => renderTranslation(key, translation, index));
  const list = createElement("ul", { class: "translations" }, items);
  return createElement("div", { class: "bilingual" }, list, createElement("div", {}, renderPairs(pairs)));
}
