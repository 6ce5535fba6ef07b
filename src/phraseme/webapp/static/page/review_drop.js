// Files that are dropped on the review page: a sheet of decisions, or more documents.
import { clearError, showError, showStatus } from "./alerts.js";
import { chooseInDialog } from "./dialog.js";
import { createElement, formatCount, getElement } from "./dom.js";
import { handleDroppedFiles } from "./dropped_files.js";
import { importFile } from "./import_export.js";
import { projectName } from "./session.js";
import { addFiles } from "./uploads.js";

const IMPORT_LABEL = "Import its decisions";

const isImportable = (file) =>
  getElement("import").accept.split(",").some((suffix) => file.name.toLowerCase().endsWith(suffix));

/** A spreadsheet may be an edited export or a table of texts. Return the label of the answer. */
function chooseUse(file) {
  const question = createElement("p", {}, "Is it a list of entries with decisions, or a document to search?");
  const buttonClasses = { "Add it as a document": "", [IMPORT_LABEL]: "primary" };
  return chooseInDialog(createElement("bdi", {}, file.name), question, buttonClasses);
}

/** `onAdded` is called once documents have been added to the project. */
export function setUpReviewDrop(onAdded) {
  handleDroppedFiles(async (files) => {
    if (files.length === 1 && isImportable(files[0])) {
      const answer = projectName ? await chooseUse(files[0]) : IMPORT_LABEL;
      if (answer === IMPORT_LABEL) return importFile(files[0]);
      if (!answer) return;
    }
    if (!projectName) {
      return showError(`${files[0].name} was not added: this list has no project. “Import” takes one spreadsheet.`);
    }
    clearError();
    const addedCount = await addFiles(projectName, "texts", files);
    showStatus(`Added ${formatCount(addedCount, "file")} to the project`);
    await onAdded();
  });
}
