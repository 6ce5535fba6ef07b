// Exporting the reviewed lexicon, importing decisions, and resolving import conflicts.
import { clearError, showStatus } from "./alerts.js";
import { postBody, sendRequest } from "./api.js";
import { rerankEntries } from "./decisions.js";
import { openDialog, renderRadioGroup } from "./dialog.js";
import { createElement, formatCount, formatNumber, getElement } from "./dom.js";
import { getFilters } from "./filters.js";
import { reloadList } from "./list.js";
import { callApi, enqueueWrite, projectName, state, waitForWrites } from "./session.js";
import { renderHint, renderTerm } from "./text.js";

const OBJECT_URL_LIFETIME_MS = 60_000;
const FORMATS = [
  ["xlsx", "Excel", renderHint("to read, or to edit and import again")],
  ["csv", "CSV", renderHint("for any spreadsheet")],
  ["tbx", "TBX", renderHint("a termbase for translation tools")],
  ["utf8", "OmegaT", renderHint("a tab-separated glossary")],
  ["tei", "TEI Lex-0", renderHint("for dictionary software")],
  ["html", "Report", renderHint("one web page to send to a colleague")],
];
const TERMBASE_FORMATS = ["tbx", "utf8", "tei"];
const USE_FILE_VALUES = "Use the file's";

const renderIsolated = (text) => createElement("bdi", {}, text);

export async function openExportDialog() {
  await waitForWrites();
  const listLabel = getFilters().subset === "merged" ? "The entries that these are merged into" : "The filtered list";
  const scopes = [
    state.counts.accept > 0 && { name: "accepted", label: "Accepted", filters: { status: "accept" } },
    { name: "all", label: "All, with their decisions", filters: {} },
    { name: "list", label: listLabel, filters: getFilters() },
  ].filter(Boolean);
  const sizes = await Promise.all(scopes.map(({ filters }) => callApi("export-size", filters)));
  const sizeHints = scopes.map(() => renderHint());
  function showSizes(format) {
    const kind = TERMBASE_FORMATS.includes(format) ? "termbase" : "table";
    sizeHints.forEach((hint, index) => (hint.textContent = formatNumber(sizes[index][kind])));
  }
  const formatGroup = renderRadioGroup("Format", "format", FORMATS);
  formatGroup.onchange = (event) => showSizes(event.target.value);
  showSizes(FORMATS[0][0]);
  const content = [
    formatGroup,
    renderRadioGroup("Entries", "scope", scopes.map(({ name, label }, index) => [name, label, sizeHints[index]])),
    renderHint("TBX, OmegaT and TEI omit rejected entries."),
  ];
  openDialog("Export", content, { Download: "primary" }, ({ format, scope }) =>
    downloadExport({ format, filters: scopes.find(({ name }) => name === scope).filters }),
  );
}

async function downloadExport(request) {
  const options = { method: "POST", body: JSON.stringify(request) };
  const response = await sendRequest("export", { project: projectName }, options);
  const fileName = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
  showStatus("Exported ", renderIsolated(fileName));
}

export async function importFile(file) {
  clearError();
  const query = { project: projectName, file: file.name };
  const result = await enqueueWrite(() => postBody("import", query, file));
  showStatus(`Changed ${formatCount(result.changed_count, "entry", "entries")} from `, renderIsolated(file.name));
  await reloadList();
  getElement("list").focus();
  showConflicts(result.conflicts);
  await rerankEntries();
}

function renderConflict(conflict) {
  const cells = [
    renderTerm(conflict.expression),
    conflict.field,
    renderIsolated(conflict.review_value || "(empty)"),
    renderIsolated(conflict.file_value || "(empty)"),
  ];
  return createElement("tr", {}, cells.map((cell) => createElement("td", {}, cell)));
}

/** Ask which side to keep for the fields that changed both in this review and in a file. */
export function showConflicts(conflicts) {
  if (!conflicts.length) return;
  const fileNames = [...new Set(conflicts.map((conflict) => conflict.file_name))].join(", ");
  const headers = ["Entry", "Field", "This review", "The file"].map((text) => createElement("th", {}, text));
  const table = createElement("table", {}, createElement("tr", {}, headers), conflicts.map(renderConflict));
  const content = [
    createElement("p", {}, "These fields were changed both in this review and in ", renderIsolated(fileNames), "."),
    createElement("div", { class: "conflicts" }, table),
  ];
  const title = formatCount(conflicts.length, "conflict");
  openDialog(title, content, { "Keep this review's": "primary", [USE_FILE_VALUES]: "" }, async (_, label) => {
    await enqueueWrite(() => callApi("resolve-conflicts", { use_file_values: label === USE_FILE_VALUES }));
    showStatus(`Resolved ${title}`);
    await reloadList();
  });
}

getElement("import").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) importFile(file);
};
