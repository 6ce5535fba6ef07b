// Merging an entry into another, and separating it again.
import { showStatus } from "./alerts.js";
import { openDialog, renderField, renderRadioGroup } from "./dialog.js";
import { createElement, formatNumber, setChildren } from "./dom.js";
import { renderTextInput, saveChange } from "./editing.js";
import { getSelectedRow, refreshRows, selectEntry } from "./list.js";
import { callApi, enqueueWrite } from "./session.js";
import { STATUSES, renderHint, renderQuotedTerm, renderTerm, renderWithQuotes } from "./text.js";

const MAX_TARGET_COUNT = 8;

export async function mergeOrSeparate() {
  const row = getSelectedRow();
  if (!row) return;
  if (row.status !== "merged") return openMergeDialog(row);
  await saveChange("merge", { key: row.key }, ["Separated ", renderQuotedTerm(row.expression)]);
}

/** Return the entries that match `search`, or the nested entries of `row` if it is empty. */
async function findTargets(row, search) {
  let entries;
  if (search) {
    entries = (await callApi("entries", { filters: { search } })).entries;
  } else {
    const details = await callApi("entry", { key: row.key });
    entries = [...details.inner_entries, ...details.outer_entries];
  }
  return entries.filter((entry) => entry.key !== row.key && entry.status !== "merged").slice(0, MAX_TARGET_COUNT);
}

function buildChoice({ key, expression, category, count, status }) {
  const metadata = [category, count && formatNumber(count), STATUSES[status]?.label];
  return [key, renderTerm(expression), renderHint(metadata.filter(Boolean).join(" · "))];
}

function openMergeDialog(row) {
  const targetList = createElement("div");
  let pendingSearch;

  async function showTargets(search) {
    const targets = await findTargets(row, search);
    if (search !== searchInput.value) return;
    setChildren(targetList, targets.length > 0 && renderRadioGroup("Into", "target", targets.map(buildChoice)));
  }

  const oninput = () => (pendingSearch = showTargets(searchInput.value));
  const onkeydown = (event) => event.key === "ArrowDown" && targetList.querySelector(":checked")?.focus();
  const searchInput = renderTextInput("search", "", { oninput, onkeydown });
  const content = [renderField("Find the entry to keep", searchInput), targetList];
  openDialog(["Merge ", renderQuotedTerm(row.expression)], content, { Merge: "primary" }, async () => {
    await pendingSearch;
    const targetKey = targetList.querySelector(":checked")?.value;
    if (!targetKey) throw new Error("Find the entry to merge this one into.");
    await mergeEntry(row, targetKey, false);
  });
  oninput();
}

/** If an accepted entry would become rejected, the server changes nothing and returns a question. */
export async function mergeEntry(row, targetKey, isConfirmed) {
  const request = { key: row.key, target_key: targetKey, is_confirmed: isConfirmed };
  const { question } = await enqueueWrite(() => callApi("merge", request));
  if (question) {
    // The dialog focuses Cancel, its first button, so a second Enter does not confirm.
    const content = createElement("p", {}, renderWithQuotes(question));
    openDialog("Merge into a rejected entry?", content, { "Merge anyway": "reject" }, () =>
      mergeEntry(row, targetKey, true),
    );
    return;
  }
  showStatus("Merged ", renderQuotedTerm(row.expression));
  await refreshRows();
  await selectEntry(targetKey);
}
