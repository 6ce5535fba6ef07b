// Accept, reject, skip and undo. Updates are optimistic, and are rolled back if the write fails.
import { showError, showStatus } from "./alerts.js";
import { getElement } from "./dom.js";
import { getFilters } from "./filters.js";
import {
  entryList,
  getSelectedRow,
  isAtLastRow,
  refreshRows,
  refreshTotal,
  reloadList,
  renderRow,
  reorderRows,
  selectEntry,
  selectRow,
} from "./list.js";
import { callApi, enqueueWrite, hasPendingWrites } from "./session.js";
import { STATUSES, renderQuotedTerm, renderWithQuotes } from "./text.js";

const DECISIONS_PER_RERANK = 10;

let decisionsSinceRerank = 0;

/** Store `decision` for the selected entry and select the next. "" reopens the entry instead. */
export async function recordDecision(decision) {
  const row = getSelectedRow();
  if (!row) return;
  if (row.status === "merged") return showStatus("This entry is merged into another. Decide that one.");
  if (!row.pendingWriteCount) row.savedStatus = row.status;
  row.pendingWriteCount += 1;
  row.status = decision;
  renderRow(row);
  const isLastEntry = isAtLastRow() && !entryList.hasMore;
  const write = enqueueWrite(() => callApi("decide", { key: row.key, decision }));
  selectRow(entryList.selectedIndex + (decision ? 1 : 0));
  try {
    await write;
  } catch (error) {
    rollBackDecision(row);
    return showError(`A decision was not saved. ${error.message}`);
  } finally {
    row.pendingWriteCount -= 1;
  }
  row.savedStatus = decision;
  const label = STATUSES[decision]?.label ?? "Reopened";
  showStatus(`${label} `, renderQuotedTerm(row.expression), isLastEntry && ". That was the last in this list.");
  if (decision !== "skip" && ++decisionsSinceRerank >= DECISIONS_PER_RERANK) await rerankEntries();
  else if (!hasPendingWrites()) await refreshTotal();
}

/** Restore the saved status of `row`, and move the selection back to the first failed decision. */
function rollBackDecision(row) {
  row.status = row.savedStatus;
  renderRow(row);
  const index = entryList.rows.indexOf(row);
  if (0 <= index && index <= entryList.selectedIndex) selectRow(index);
}

export async function rerankEntries() {
  decisionsSinceRerank = 0;
  await callApi("rerank");
  await (getFilters().sort === "suggested" ? reorderRows() : refreshTotal());
}

export async function undoLastAction() {
  const { label, key } = await enqueueWrite(() => callApi("undo"));
  if (!label) return showStatus("There is nothing to undo.");
  showStatus("Undone: ", renderWithQuotes(label));
  // Without a key, entries may have entered or left the list anywhere.
  if (!key) return reloadList();
  await refreshRows();
  if (document.activeElement !== getElement("search")) await selectEntry(key);
}
