// The dialog that edits an entry's headword and category, and its question about a duplicate.
import { showStatus } from "./alerts.js";
import { openDialog, renderField } from "./dialog.js";
import { createElement } from "./dom.js";
import { renderCategorySelect, renderTextInput } from "./editing.js";
import { getSelectedRow, refreshRows } from "./list.js";
import { mergeEntry } from "./merging.js";
import { callApi, enqueueWrite } from "./session.js";
import { STATUSES, renderQuotedTerm } from "./text.js";

const MERGE_LABEL = "Merge them";

export function openEditDialog(focusedField) {
  const row = getSelectedRow();
  if (!row) return;
  const initialValues = { headword: row.expression, category: row.category };
  const headwordInput = renderTextInput("headword", row.expression, { autofocus: focusedField === "headword" });
  const categorySelect = renderCategorySelect(row.category, { autofocus: focusedField === "category" });
  const content = [renderField("Headword", headwordInput), renderField("Category", categorySelect)];
  openDialog("Edit the entry", content, { Save: "primary" }, (values) => {
    // Unchanged fields are not sent, because another tab may have changed them.
    const changes = Object.entries(values).filter(([name, value]) => value !== initialValues[name]);
    return saveEntry(row, Object.fromEntries(changes));
  });
  headwordInput.setSelectionRange(row.expression.length, row.expression.length);
}

/** If another entry has the new headword, the server changes nothing and returns that entry. */
async function saveEntry(row, changes) {
  const { duplicate } = await enqueueWrite(() => callApi("edit", { key: row.key, ...changes }));
  if (duplicate) return openDuplicateDialog(row, changes, duplicate);
  showStatus("Saved the entry");
  await refreshRows();
}

function openDuplicateDialog(row, changes, duplicate) {
  const details = [duplicate.category, STATUSES[duplicate.status]?.label.toLowerCase()].filter(Boolean);
  const question = [
    "There is already an entry ",
    renderQuotedTerm(duplicate.expression),
    details.length > 0 && ` (${details.join(", ")})`,
    ". Merge ",
    renderQuotedTerm(row.expression),
    " into it, or keep two entries with this headword?",
  ];
  const buttonClasses = { "Keep both": "", [MERGE_LABEL]: "primary" };
  openDialog("Duplicate headword", createElement("p", {}, question), buttonClasses, (_, label) =>
    label === MERGE_LABEL ? mergeEntry(row, duplicate.key, false) : saveEntry(row, { ...changes, is_confirmed: true }),
  );
}
