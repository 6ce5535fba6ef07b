// The command table and its keyboard shortcuts. A button names its command in `data-command`.
import { showError } from "./alerts.js";
import { recordDecision, undoLastAction } from "./decisions.js";
import { isDialogOpen, openDialog } from "./dialog.js";
import { createElement, getElement } from "./dom.js";
import { openAddDialog, openBulkDialog, openNoteDialog } from "./editing.js";
import { getKeyName } from "./events.js";
import { openExplorer } from "./explorer.js";
import { toggleAdvancedFilters } from "./filters.js";
import { openEditDialog } from "./headword.js";
import { openExportDialog } from "./import_export.js";
import { entryList, getSelectedRow, selectRow, waitForNextRow } from "./list.js";
import { mergeOrSeparate } from "./merging.js";
import { lexicon } from "./session.js";
import { MAX_TRANSLATION_KEYS, openDefinitionDialog, openTranslationDialog, toggleTranslation } from "./termbase.js";

const SCROLL_FRACTION = 0.8; // Of the detail pane's height.
const TRANSLATION_KEYS = Array.from({ length: MAX_TRANSLATION_KEYS }, (_, index) => String(index + 1));

// The help dialog lists the commands in this order, in two columns. Only navigation commands
// repeat while their key is held.
const COMMANDS = {
  accept: { keys: ["a"], help: "Accept", run: () => recordDecision("accept") },
  edit: { keys: ["e"], help: "Edit the headword", run: () => openEditDialog("headword") },
  reject: { keys: ["r"], help: "Reject", run: () => recordDecision("reject") },
  category: { keys: ["c"], help: "Change the category", run: () => openEditDialog("category") },
  skip: { keys: ["s"], help: "Skip", run: () => recordDecision("skip") },
  note: { keys: ["n"], help: "Write a note", run: openNoteDialog },
  reopen: { keys: ["o"], help: "Reopen", run: () => recordDecision("") },
  merge: { keys: ["m"], help: "Merge, or separate", run: mergeOrSeparate },
  approve: { keys: TRANSLATION_KEYS, help: "Approve translation 1, 2…", run: approveTranslation },
  define: { keys: ["d"], help: "Definition, synonyms, own columns", run: openDefinitionDialog },
  translate: { keys: ["t"], help: "Edit the translations", run: () => openTranslationDialog() },
  undo: { keys: ["u"], help: "Undo", run: undoLastAction },
  add: { keys: ["+", "="], help: "Add an expression", run: () => openAddDialog() },
  next: { keys: ["j", "ArrowDown"], help: "Next, or ↓", run: () => moveSelection(1), repeats: true },
  bulk: { keys: ["b"], help: "Decide the whole list", run: openBulkDialog },
  previous: { keys: ["k", "ArrowUp"], help: "Previous, or ↑", run: () => moveSelection(-1), repeats: true },
  export: { keys: ["x"], help: "Export", run: openExportDialog },
  search: { keys: ["/"], help: "Search", run: focusSearch },
  import: { keys: ["i"], help: "Import", run: () => getElement("import").click() },
  filters: { keys: ["f"], help: "Filters", run: toggleAdvancedFilters },
  sketch: { keys: ["w"], help: "Word sketch", run: () => openExplorer("sketch") },
  concordancer: { keys: ["q"], help: "Concordancer", run: () => openExplorer("search") },
  help: { keys: ["?"], help: "These keys", run: openHelpDialog },
  first: { keys: ["Home"], run: () => selectRow(0), repeats: true },
  last: { keys: ["End"], run: () => moveSelection(entryList.rows.length), repeats: true },
  pageDown: { keys: ["PageDown", " "], run: () => scrollDetails(1), repeats: true },
  pageUp: { keys: ["PageUp"], run: () => scrollDetails(-1), repeats: true },
};

let commandQueue = Promise.resolve();

const areShortcutsEnabled = () => localStorage.keys !== "off";

function moveSelection(offset) {
  selectRow(entryList.selectedIndex + offset);
}

function approveTranslation(keyName) {
  return toggleTranslation(getSelectedRow()?.key, TRANSLATION_KEYS.indexOf(keyName));
}

function scrollDetails(pageCount) {
  const pane = getElement("entry");
  pane.scrollBy({ top: SCROLL_FRACTION * pageCount * pane.clientHeight });
}

function focusSearch() {
  getElement("search").focus();
  getElement("search").select();
}

function openHelpDialog() {
  const definitions = Object.values(COMMANDS)
    .filter((command) => command.help)
    .map(({ keys, help }) => [
      createElement("dt", {}, createElement("kbd", {}, keys[0].toUpperCase())),
      createElement("dd", {}, help),
    ]);
  const checkbox = createElement("input", {
    type: "checkbox",
    checked: areShortcutsEnabled(),
    onchange: (event) => (localStorage.keys = event.target.checked ? "on" : "off"),
  });
  const decisionsPath = createElement("code", {}, lexicon.decisions_path);
  openDialog("Keys", [
    createElement("dl", { class: "keys" }, definitions),
    createElement("p", { class: "small" }, "Space scrolls the entry. Escape goes back to the list."),
    createElement("label", {}, checkbox, " Use these keys"),
    createElement("p", { class: "small" }, "Decisions are stored in ", decisionsPath),
  ]);
}

function findCommand(event) {
  const key = getKeyName(event);
  const isTyping = event.target.matches("input:not([type=radio], [type=checkbox]), select");
  if (isDialogOpen() || isTyping) return null;
  if (event.ctrlKey || event.metaKey || event.altKey) {
    return key === "z" && !event.shiftKey && !event.altKey ? COMMANDS.undo : null;
  }
  // Arrow keys and Space keep their default action on every control other than the list.
  const isCharacter = key.length === 1 && key !== " ";
  const isListFocused = event.target === getElement("list") || event.target === document.body;
  if (isCharacter ? !areShortcutsEnabled() : !isListFocused) return null;
  // In the Hebrew layout, the slash key types a full stop.
  const shortcut = event.code === "Slash" && key === "." ? "/" : key;
  return Object.values(COMMANDS).find((command) => command.keys.includes(shortcut));
}

async function runCommand(command, keyName) {
  try {
    await command.run(keyName);
  } catch (error) {
    showError(error.message);
  }
}

/** Run commands in order, each once the rows that it needs are loaded. */
function enqueueCommand(command, keyName) {
  // Not queued: until the text field has the focus, typed letters would be read as shortcuts.
  if ([COMMANDS.search, COMMANDS.sketch, COMMANDS.concordancer].includes(command)) return command.run();
  commandQueue = commandQueue.then(async () => {
    await waitForNextRow().catch(() => {});
    if (isDialogOpen()) return; // The key was typed for a dialog that had not opened yet.
    const completion = runCommand(command, keyName);
    // Undo moves the selection, and the next keystroke applies to the newly selected entry.
    // A dialog that first fetches its entry must be open before another command runs.
    if ([COMMANDS.undo, COMMANDS.define, COMMANDS.translate, COMMANDS.export].includes(command)) await completion;
  });
}

export function setUpCommands() {
  for (const button of document.querySelectorAll("[data-command]")) {
    const command = COMMANDS[button.dataset.command];
    const [shortcut] = command.keys;
    button.setAttribute("aria-keyshortcuts", shortcut);
    if (button.closest("footer")) {
      button.append(createElement("kbd", { "aria-hidden": "true" }, shortcut.toUpperCase()));
    }
    button.onclick = (event) => {
      if (event.detail) getElement("list").focus();
      enqueueCommand(command);
    };
  }
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !isDialogOpen()) getElement("list").focus();
    const command = findCommand(event);
    if (!command) return;
    event.preventDefault();
    // A held key must not decide entries that the user has not read.
    if (!event.repeat || command.repeats) enqueueCommand(command, event.key);
  });
}
