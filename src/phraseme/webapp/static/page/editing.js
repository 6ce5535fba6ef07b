// Dialogs that edit an entry's note, add an entry, or decide the whole list.
import { showStatus } from "./alerts.js";
import { rerankEntries } from "./decisions.js";
import { openDialog, renderField } from "./dialog.js";
import { createElement, formatCount } from "./dom.js";
import { getFilters, renderOptions } from "./filters.js";
import { entryList, getSelectedRow, refreshRows, refreshTotal, reloadList, selectEntry } from "./list.js";
import { callApi, enqueueWrite, lexicon, waitForWrites } from "./session.js";
import { getLanguageAttributes, renderQuotedTerm } from "./text.js";

export const renderTextInput = (name, value, attributes) =>
  createElement("input", { name, value, autocomplete: "off", ...getLanguageAttributes(), ...attributes });

export function renderCategorySelect(selectedCategory, attributes) {
  const categories = new Set([selectedCategory, ...lexicon.categories]);
  return createElement("select", { name: "category", ...attributes }, renderOptions([...categories]));
}

/** Send a write request, then show `statusMessage` and refresh the list. Returns the response. */
export async function saveChange(route, body, statusMessage) {
  const response = await enqueueWrite(() => callApi(route, body));
  showStatus(statusMessage);
  await refreshRows();
  return response;
}

export function openNoteDialog() {
  const row = getSelectedRow();
  if (!row) return;
  const textarea = createElement("textarea", { name: "note", rows: 4, dir: "auto" }, row.note);
  const content = [
    renderField("Note", textarea),
    createElement("p", { class: "small" }, "Enter saves. Shift+Enter starts a new line."),
  ];
  openDialog(["Note on ", renderQuotedTerm(row.expression)], content, { Save: "primary" }, ({ note }) =>
    saveChange("edit", { key: row.key, note }, "Saved the note"),
  );
  textarea.setSelectionRange(row.note.length, row.note.length);
}

/** `expression` is the initial text; by default, that of the search box. */
export function openAddDialog(expression = getFilters().search) {
  const content = [
    renderField("Expression", renderTextInput("expression", expression, { required: true })),
    renderField("Category", renderCategorySelect("")),
  ];
  openDialog("Add a missed expression", content, { Add: "primary" }, addEntry);
}

/** If the expression is a form of a rejected entry, the server changes nothing and returns no key. */
async function addEntry(request) {
  const { key, existing } = await enqueueWrite(() => callApi("add", request));
  const typedTerm = renderQuotedTerm(request.expression);
  if (!key) {
    const question = [typedTerm, " belongs to the entry ", renderQuotedTerm(existing.expression), ", which you rejected."];
    openDialog("Accept a rejected entry?", createElement("p", {}, question), { "Accept it": "accept" }, () =>
      addEntry({ ...request, is_confirmed: true }),
    );
    return;
  }
  if (!existing) showStatus("Added and accepted ", typedTerm);
  else if (existing.expression === request.expression) showStatus("Accepted ", typedTerm, ", which was already listed");
  else showStatus("Accepted ", renderQuotedTerm(existing.expression), ", which includes ", typedTerm);
  await refreshRows();
  await selectEntry(key);
}

export async function openBulkDialog() {
  await waitForWrites();
  await refreshTotal();
  const request = { filters: getFilters(), expected_count: entryList.total };
  if (!request.expected_count) return;
  const countLabel = formatCount(request.expected_count, "entry", "entries");
  const description = "This applies to every entry that matches the search and the filters. One undo reverts it.";
  const buttonClasses = { Accept: "accept", Reject: "reject", Skip: "", Reopen: "" };
  openDialog(`Decide ${countLabel}`, createElement("p", {}, description), buttonClasses, async (_, label) => {
    const decision = label === "Reopen" ? "" : label.toLowerCase();
    await enqueueWrite(() => callApi("decide-all", { ...request, decision }));
    showStatus(`Decided ${countLabel}`);
    await reloadList();
    rerankEntries();
  });
}
