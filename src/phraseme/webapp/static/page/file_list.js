// A project's drop zones, each with a table of its files: their words, language and status.
import { createElement, formatCount, formatNumber, getElement, setChildren, updateChildren } from "./dom.js";

// Beyond this many rows, only the files that need attention are listed until the user asks for all.
const MAX_INITIAL_ROWS = 12;

let actions; // {onAdd(group, files), onMove(route, file)}
let languageNames;
const expandedGroups = new Set();

export function renderFileInputs(overview, workflow, callbacks) {
  actions = callbacks;
  languageNames = overview.controls.language.choices;
  const isBilingual = workflow.inputs.some((input) => input.group === "translations");
  const sections = workflow.inputs.map((input) => {
    const label = overview.group_labels[input.group];
    const extraControl =
      input.group === "glossary" ? renderProjectChooser(overview) : !isBilingual && renderSampleButton();
    return renderFileInput(input, label, extraControl);
  });
  setChildren(getElement("file-inputs"), sections);
}

function renderSampleButton() {
  const onclick = () => actions.onAdd("texts", [{ route: "sample" }]);
  return createElement("button", { class: "quiet sample", onclick }, "Try a sample");
}

/** Offer the decisions of each project that has a list, as a glossary. */
function renderProjectChooser({ projects, workflows }) {
  const sources = projects.filter((project) => project.has_result && workflows[project.workflow].job === "discover");
  function onchange({ target }) {
    actions.onAdd("glossary", [{ route: "copy-glossary", query: { source: target.value } }]);
    target.value = "";
  }
  const options = sources.map(({ name }) => createElement("option", { value: name }, name));
  const label = "Use a project’s decisions";
  const placeholder = createElement("option", { value: "", disabled: true, selected: true }, `${label}…`);
  return options.length > 0 && createElement("select", { "aria-label": label, onchange }, placeholder, options);
}

function renderFileInput({ group, hint, is_required: isRequired, is_single: isSingle }, label, extraControl) {
  function onchange({ target }) {
    actions.onAdd(group, [...target.files]);
    target.value = "";
  }
  const input = createElement("input", { type: "file", multiple: !isSingle, hidden: true, onchange });
  const buttonLabel = isSingle ? "Choose a file" : "Choose files";
  const buttonAttributes = { "aria-label": `${buttonLabel}: ${label}`, onclick: () => input.click() };
  const isOptional = !isRequired && group === "glossary";
  return createElement(
    "section",
    { class: "card file-input", "data-group": group, "aria-label": label },
    createElement(
      "header",
      {},
      createElement("h3", {}, label, isOptional && createElement("small", { class: "muted" }, " optional")),
      createElement("span", { id: `${group}-totals`, class: "small" }),
    ),
    createElement("div", { id: `${group}-files` }),
    createElement(
      "fieldset",
      { class: "drop-zone" },
      createElement("p", {}, createElement("b", {}, isSingle ? "Drop a file here" : "Drop files here"), createElement("span", { class: "small" }, hint)),
      createElement("button", buttonAttributes, buttonLabel),
      extraControl,
      input,
    ),
  );
}

export function showFiles({ files, job, settings }) {
  for (const section of getElement("file-inputs").children) {
    const { group } = section.dataset;
    const groupFiles = files.filter((file) => file.group === group);
    const mainLanguage = group === "texts" && findMainLanguage(groupFiles, settings.language);
    const context = { files: groupFiles, group, mainLanguage, isLocked: Boolean(job.stage) };
    section.classList.toggle("has-files", groupFiles.length > 0);
    section.querySelector("fieldset").disabled = context.isLocked;
    getElement(`${group}-totals`).textContent = describeTotals(context);
    updateChildren(getElement(`${group}-files`), context, renderTable);
  }
}

function findMainLanguage(files, chosenCode) {
  if (chosenCode) return languageNames[chosenCode];
  const counts = new Map();
  for (const { summary } of files) {
    if (summary?.language) counts.set(summary.language, (counts.get(summary.language) ?? 0) + summary.count);
  }
  return [...counts].sort((first, second) => second[1] - first[1])[0]?.[0];
}

function describeTotals({ files, group }) {
  const summaries = files.filter((file) => !file.is_removed).map((file) => file.summary);
  const skippedCount = summaries.filter((summary) => summary?.problem).length;
  const wordCount = summaries.reduce((total, summary) => total + (summary?.count ?? 0), 0);
  const totals = [
    formatCount(summaries.length, "file"),
    group !== "glossary" && summaries.every(Boolean) && formatCount(wordCount, "word"),
    skippedCount > 0 && `${formatNumber(skippedCount)} skipped`,
  ];
  return summaries.length > 1 ? totals.filter(Boolean).join(" · ") : "";
}

/** Return `[CSS class, label, ...messages]`. */
function getStatus(file, { files, mainLanguage }) {
  const { summary, warnings } = file;
  const hasNamesake = () => files.some((other) => other !== file && other.name === file.name);
  if (file.is_removed) return ["skip", hasNamesake() ? "Replaced" : "Removed"];
  if (!summary) return ["skip", "Reading…"];
  if (summary.problem) return ["reject", file.group === "glossary" ? "Unreadable" : "Skipped", summary.problem];
  const messages = [...summary.warnings, ...warnings];
  if (mainLanguage && summary.language && summary.language !== mainLanguage) {
    return ["warning", "Other language", warnings[0] ?? `Only its paragraphs in ${mainLanguage} are used.`];
  }
  return [messages.length ? "warning" : "accept", "Ready", ...messages];
}

function renderFile(file, [className, label, ...messages], isLocked) {
  const [route, action] = file.is_removed ? ["restore", "Restore"] : ["remove", "Remove"];
  const button = createElement(
    "button",
    { class: "quiet", "aria-label": `${action} ${file.name}`, disabled: isLocked, onclick: () => actions.onMove(route, file) },
    action,
  );
  return createElement(
    "tr",
    { class: file.is_removed && "removed" },
    createElement("th", { scope: "row" }, createElement("bdi", {}, file.name), messages.map((text) => createElement("p", { class: "small" }, text))),
    createElement("td", { class: "numeric", "data-unit": file.group === "glossary" ? "entries" : "words" }, file.summary?.count > 0 && formatNumber(file.summary.count)),
    createElement("td", {}, file.summary?.language),
    createElement("td", {}, createElement("span", { class: `chip ${className}` }, label)),
    createElement("td", {}, button),
  );
}

function renderTable(context) {
  const { files, group, isLocked } = context;
  if (!files.length) return null;
  const rows = files
    .map((file) => [file, getStatus(file, context)])
    .filter(([file, status], index) => expandedGroups.has(group) || index < MAX_INITIAL_ROWS || status[2] || file.is_removed)
    .map(([file, status]) => renderFile(file, status, isLocked));
  const titles = ["File", group === "glossary" ? "Entries" : "Words", "Language", "Status"];
  const headers = titles.map((title, index) => createElement("th", { scope: "col", class: index === 1 && "numeric" }, title));
  function showAll() {
    expandedGroups.add(group);
    setChildren(getElement(`${group}-files`), renderTable(context));
  }
  return [
    createElement("table", {}, createElement("thead", {}, createElement("tr", {}, headers, createElement("td"))), createElement("tbody", {}, rows)),
    rows.length < files.length && createElement("button", { class: "quiet", onclick: showAll }, `Show all ${formatNumber(files.length)} files`),
  ];
}
