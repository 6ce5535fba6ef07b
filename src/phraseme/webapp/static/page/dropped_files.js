// Drag and drop of files, including those inside dropped directories.
import { showNotices } from "./alerts.js";
import { formatCount } from "./dom.js";

const toPromise = (callbackMethod) => new Promise((resolve, reject) => callbackMethod(resolve, reject));

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

function highlightTarget(element) {
  for (const other of document.querySelectorAll(".drop-target")) other.classList.remove("drop-target");
  element?.classList.add("drop-target");
}

/**
 * Call `onDrop(files, group)` for a drop anywhere on the page, which the browser would otherwise
 * leave to open the file. `group` is the `data-group` of the drop zone, if the drop was on one.
 */
export function handleDroppedFiles(onDrop) {
  const findZone = (event) => event.target.closest?.("[data-group]");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlightTarget(findZone(event) ?? document.querySelector("[data-group]") ?? document.body);
  });
  addEventListener("dragleave", () => highlightTarget(null));
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    highlightTarget(null);
    const { files, hiddenPaths } = await readDroppedFiles(event.dataTransfer);
    const text = `Left out ${formatCount(hiddenPaths.length, "hidden file or folder", "hidden files or folders")}:`;
    if (hiddenPaths.length) showNotices([{ text, details: hiddenPaths }]);
    if (files.length) await onDrop(files, findZone(event)?.dataset.group);
  });
}

/** A file whose name occurs in several directories is named by its path, so none replaces another. */
function disambiguateNames({ files, paths }) {
  const counts = new Map();
  for (const { name } of files) counts.set(name, (counts.get(name) ?? 0) + 1);
  return files.map((file) => (counts.get(file.name) > 1 && paths.has(file) ? new File([file], paths.get(file)) : file));
}

/** Return `{files, hiddenPaths}`. Names that start with a dot are skipped inside directories. */
async function readDroppedFiles(dataTransfer) {
  const result = { files: [], paths: new Map(), hiddenPaths: [] };
  const directories = [];
  // The items are readable only until the drop handler first awaits.
  for (const item of dataTransfer.items) {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) directories.push(entry);
    else if (item.kind === "file") result.files.push(item.getAsFile());
  }
  for (const directory of directories) await collectFiles(directory, result);
  return { files: disambiguateNames(result), hiddenPaths: result.hiddenPaths };
}

async function collectFiles(directory, result) {
  const reader = directory.createReader();
  for (;;) {
    // `readEntries` returns one batch per call, and an empty array at the end.
    const entries = await toPromise(reader.readEntries.bind(reader));
    if (!entries.length) return;
    for (const entry of entries) {
      const path = entry.fullPath.slice(1);
      if (entry.name.startsWith(".")) result.hiddenPaths.push(path);
      else if (entry.isDirectory) await collectFiles(entry, result);
      else {
        const file = await toPromise(entry.file.bind(entry));
        result.files.push(file);
        result.paths.set(file, path);
      }
    }
  }
}
