// Adding files to a project, with one question for all those that would displace another.
import { showNotices } from "./alerts.js";
import { postBody } from "./api.js";
import { chooseInDialog } from "./dialog.js";
import { createElement, formatCount } from "./dom.js";

const POLICIES = { "Keep both": "keep_both", Replace: "replace" };

/** Return the `{file, names}` of each conflict, and append the errors to `failures`. */
async function sendFiles(files, query, failures, onProgress) {
  const conflicts = [];
  for (const [index, file] of files.entries()) {
    onProgress?.(index / files.length);
    try {
      const response = await (file instanceof File
        ? postBody("upload", { ...query, file: file.name }, file)
        : postBody(file.route, { ...query, ...file.query }));
      if (response.conflicts.length) conflicts.push({ file, names: response.conflicts });
    } catch (error) {
      if (files.length === 1) throw error;
      failures.push(error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`);
    }
  }
  return conflicts;
}

async function choosePolicy(conflicts, isSingle) {
  const names = [...new Set(conflicts.flatMap((conflict) => conflict.names))];
  const explanation = isSingle ? "This task takes one glossary. It already has:" : "The project has another version of:";
  const content = [
    createElement("p", {}, explanation),
    createElement("ul", {}, names.map((name) => createElement("li", {}, createElement("bdi", {}, name)))),
    createElement("p", { class: "small" }, "A replaced file stays in the list, from where you can restore it."),
  ];
  const buttonClasses = isSingle ? { Replace: "primary" } : { "Keep both": "", Replace: "primary" };
  return POLICIES[await chooseInDialog(`Replace ${formatCount(names.length, "file")}?`, content, buttonClasses)];
}

/**
 * Each of `files` is a File, or `{route, query}` for one that the server makes.
 * Returns the number of files that were added.
 * `isSingle` means that `group` holds one file. `onProgress` receives the fraction that was sent.
 */
export async function addFiles(project, group, files, { isSingle = false, onProgress } = {}) {
  const failures = [];
  const conflicts = await sendFiles(files, { project, group }, failures, onProgress);
  const policy = conflicts.length > 0 && (await choosePolicy(conflicts, isSingle));
  if (policy) {
    const query = { project, group, on_conflict: policy };
    await sendFiles(conflicts.map(({ file }) => file), query, failures, onProgress);
  }
  if (failures.length) showNotices([{ text: `Could not add ${formatCount(failures.length, "file")}:`, details: failures }]);
  return files.length - failures.length - (policy ? 0 : conflicts.length);
}
