// Initializes the review page, and polls the server for changes.
import { showNotices, trackConnection } from "./alerts.js";
import { setUpCommands } from "./commands.js";
import { rerankEntries } from "./decisions.js";
import { isDialogOpen } from "./dialog.js";
import { createElement, getElement, setChildren } from "./dom.js";
import { openAddDialog } from "./editing.js";
import { showEntry, updateEvidencePlaceholder } from "./entry.js";
import { getFilters, setFilters, setUpFilters } from "./filters.js";
import { showConflicts } from "./import_export.js";
import { entryList, refreshRows, reloadList } from "./list.js";
import { setUpReviewDrop } from "./review_drop.js";
import { callApi, hasPendingWrites, lexicon, projectName, state, updateState } from "./session.js";
import { setUpTrends } from "./trends.js";
import { getProjectUrl } from "./urls.js";

const POLL_INTERVAL_MS = 1500;
const LOADING_POLL_INTERVAL_MS = 400;

let sessionId = "";
let renderedCorpusPhase = "pending";

export async function openReviewPage() {
  const [lexiconInfo, initialState] = await Promise.all([callApi("lexicon"), callApi("state")]);
  Object.assign(lexicon, lexiconInfo);
  sessionId = initialState.session_id;
  updateState(initialState);
  document.title = `${lexicon.name} – phraseme`;
  getElement("name").textContent = lexicon.name;
  getElement("saved").title = `Decisions are stored in ${lexicon.decisions_path}`;
  getElement("add-files").href = getProjectUrl(projectName);
  getElement("add-files").hidden = !projectName;
  for (const id of ["review", "tools", "export"]) getElement(id).hidden = false;
  Object.assign(entryList, { onSelect: showEntry, onLoad: updateEmptyState });
  setUpTrends();
  setUpFilters(reloadList);
  setUpCommands();
  setUpReviewDrop(refreshNotices);
  await reloadList();
  if (document.activeElement === document.body) getElement("list").focus();
  showConflicts(lexicon.conflicts);
  setTimeout(pollServer, LOADING_POLL_INTERVAL_MS);
  await refreshNotices();
  if (state.counts.accept + state.counts.reject) await rerankEntries();
}

function updateEmptyState() {
  const { search, status } = getFilters();
  const renderButton = (label, onclick) => createElement("button", { onclick }, label);
  getElement("empty").hidden = entryList.rows.length > 0;
  setChildren(
    getElement("empty"),
    createElement("p", {}, search ? "No entry matches." : "This list is empty."),
    status && renderButton("Search all entries", () => setFilters({ status: "" })),
    search && renderButton(["Add “", createElement("bdi", {}, search), "”"], () => openAddDialog()),
  );
}

const refreshNotices = async () => showNotices(await callApi("notices"));

/** Apply the decisions from other tabs, and the progress in loading the corpus. */
async function refreshState() {
  const newState = await callApi("state");
  // Discovery was run again in another tab. An open dialog may hold text that is not saved yet.
  if (newState.session_id !== sessionId && !hasPendingWrites() && !isDialogOpen()) return location.reload();
  if (!hasPendingWrites() && newState.revision >= state.revision) {
    const hasChanged = newState.revision > state.revision;
    updateState(newState);
    updateEvidencePlaceholder();
    if (hasChanged) await refreshRows();
  }
  if (state.corpus.phase !== renderedCorpusPhase) {
    renderedCorpusPhase = state.corpus.phase;
    await refreshNotices();
    await refreshRows(); // Added entries are counted once the corpus is read.
  }
}

async function pollServer() {
  const isLoading = (await trackConnection(refreshState)) && state.corpus.stage;
  setTimeout(pollServer, isLoading ? LOADING_POLL_INTERVAL_MS : POLL_INTERVAL_MS);
}
