// The entry list. A decided row stays at its index until the next reload, so the list does not jump.
import { createElement, formatCount, formatNumber, getElement, setChildren } from "./dom.js";
import { getFilters } from "./filters.js";
import { callApi, waitForWrites } from "./session.js";
import { STATUSES, formatScore, getDirection, renderTerm } from "./text.js";
import { renderSparkline } from "./trends.js";

const PREFETCH_DISTANCE = 20; // Rows between the selection and the end of the list.
const PINNED_ROW_COUNT = 3; // Rows below the selection that reranking does not move.

const listElement = getElement("list");
/** The review page sets the callbacks `onSelect` and `onLoad`. */
export const entryList = {
  rows: [],
  selectedIndex: -1,
  total: 0,
  hasMore: false,
  onSelect: null,
  onLoad: null,
};

let generation = 0; // Incremented by each reload; responses for earlier generations are discarded.
let pendingReload = Promise.resolve();
let pendingPage = null;
let nextElementId = 0;

const getKeys = (rows) => rows.map((row) => row.key);
export const getSelectedRow = () => entryList.rows[entryList.selectedIndex];
export const isAtLastRow = () => entryList.selectedIndex === entryList.rows.length - 1;

export function reloadList() {
  const requestGeneration = ++generation;
  const result = pendingReload.then(async () => {
    await waitForWrites();
    if (requestGeneration !== generation) return;
    const page = await callApi("entries", { filters: getFilters() });
    if (requestGeneration !== generation) return;
    listElement.dir = getDirection();
    replaceRowsFrom(0, page);
    selectRow(0);
    // On a very tall screen one page does not fill the list, so no scroll event would load more.
    if (listElement.scrollHeight <= listElement.clientHeight) loadNextPage();
  });
  pendingReload = result.catch(() => {});
  return result;
}

/** Replace the rows from `startIndex` on with the next page in the server's current order. */
async function loadRowsFrom(startIndex) {
  const requestGeneration = generation;
  const getLeadingKeys = () => getKeys(entryList.rows.slice(0, startIndex));
  const loadedKeys = getLeadingKeys();
  await pendingReload;
  const page = await callApi("entries", { filters: getFilters(), loaded_keys: loadedKeys });
  const isCurrent =
    requestGeneration === generation && getLeadingKeys().join("\n") === loadedKeys.join("\n");
  if (isCurrent && entryList.selectedIndex < startIndex) replaceRowsFrom(startIndex, page);
}

export const reorderRows = () =>
  loadRowsFrom(Math.min(entryList.selectedIndex + 1 + PINNED_ROW_COUNT, entryList.rows.length));

function loadNextPage() {
  if (entryList.hasMore) {
    pendingPage ??= loadRowsFrom(entryList.rows.length).finally(() => (pendingPage = null));
  }
  return pendingPage;
}

/** Resolve once the row after the selection is loaded, so that fast typing skips no entry. */
export async function waitForNextRow() {
  await pendingReload;
  while (entryList.hasMore && isAtLastRow()) await loadNextPage();
}

function replaceRowsFrom(startIndex, page) {
  for (const row of entryList.rows.splice(startIndex)) row.element.remove();
  entryList.rows.push(...page.entries.map(attachElement));
  listElement.append(...page.entries.map((row) => row.element));
  entryList.hasMore = page.has_more;
  showTotal(page.total);
  entryList.onLoad();
}

function showTotal(total) {
  entryList.total = total;
  getElement("total").textContent = formatCount(total, "entry", "entries");
  getElement("bulk").disabled = !total;
}

export async function refreshTotal() {
  const requestGeneration = generation;
  const { total } = await callApi("entries", { filters: getFilters() });
  if (requestGeneration === generation) showTotal(total);
}

/** Render the loaded rows that have changed, in this tab or another. */
export async function refreshRows() {
  const rowsByKey = new Map(entryList.rows.map((row) => [row.key, row]));
  const savedStatuses = new Map(entryList.rows.map((row) => [row, row.pendingWriteCount ? null : row.status]));
  const [summaries] = await Promise.all([
    callApi("summaries", { keys: [...rowsByKey.keys()] }),
    refreshTotal(),
  ]);
  for (const summary of summaries) {
    const row = rowsByKey.get(summary.key);
    // The response may be older than a decision whose write overlapped the request.
    if (row.pendingWriteCount || row.status !== savedStatuses.get(row)) summary.status = row.status;
    const hasChanged = Object.keys(summary).some((field) => summary[field] !== row[field]);
    if (hasChanged) renderRow(Object.assign(row, summary));
  }
  if (entryList.selectedIndex < 0) await reloadList();
  else entryList.onSelect(getSelectedRow());
}

function attachElement(row) {
  row.pendingWriteCount = 0;
  row.element = createElement("li", {
    role: "option",
    id: `row-${nextElementId++}`,
    "aria-selected": "false",
    onclick: () => selectRow(entryList.rows.indexOf(row)),
  });
  return renderRow(row);
}

function renderTranslation({ translation, is_translation_approved: isApproved }) {
  const attributes = { class: isApproved ? "translation approved" : "translation", title: isApproved ? "Approved" : "Proposed" };
  return translation ? createElement("bdi", attributes, translation) : null;
}

export function renderRow(row) {
  const status = STATUSES[row.status];
  const iconAttributes = { class: "icon", role: status && "img", "aria-label": status?.label };
  row.element.className = row.status;
  setChildren(
    row.element,
    createElement("span", iconAttributes, status?.icon),
    renderTerm(row.expression, { class: row.note ? "term has-note" : "term" }),
    renderSparkline(row) ?? createElement("span", {}, row.category),
    createElement("span", { class: "numeric", title: "Count" }, row.count != null && formatNumber(row.count)),
    createElement("span", { class: "numeric", title: "Score" }, formatScore(row.score)),
    renderTranslation(row),
  );
  return row;
}

/** Select the row at `index`, clamped to the loaded rows. */
export function selectRow(index) {
  listElement.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
  listElement.removeAttribute("aria-activedescendant");
  entryList.selectedIndex = Math.min(Math.max(index, 0), entryList.rows.length - 1);
  const row = getSelectedRow();
  if (row) {
    row.element.setAttribute("aria-selected", "true");
    listElement.setAttribute("aria-activedescendant", row.element.id);
    row.element.scrollIntoView({ block: "nearest" });
  }
  entryList.onSelect(row);
  if (entryList.rows.length - entryList.selectedIndex < PREFETCH_DISTANCE) loadNextPage();
}

/** Select the entry with `key`. If it is not loaded, insert it at the selected index. */
export async function selectEntry(key) {
  if (!getKeys(entryList.rows).includes(key)) {
    const [row] = await callApi("summaries", { keys: [key] });
    if (!row) return;
    const index = Math.max(entryList.selectedIndex, 0);
    listElement.insertBefore(attachElement(row).element, entryList.rows[index]?.element ?? null);
    entryList.rows.splice(index, 0, row);
    entryList.onLoad();
  }
  selectRow(getKeys(entryList.rows).indexOf(key));
  if (getElement("entry").contains(document.activeElement)) listElement.focus();
}

listElement.onscroll = () => {
  const { scrollHeight, scrollTop, clientHeight } = listElement;
  if (scrollHeight - scrollTop < 2 * clientHeight) loadNextPage();
};
