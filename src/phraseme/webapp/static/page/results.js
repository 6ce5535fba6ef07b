// The progress of a project's job, and its result: a link to the list, or downloads and a preview.
import { createElement, formatCount, formatDate, getElement, setText, updateChildren } from "./dom.js";
import { revealNamedControls } from "./settings.js";
import { getReviewUrl } from "./urls.js";

const MAX_LISTED_CHANGES = 8;

export function showProgress(stage, fraction) {
  setText(getElement("stage"), stage);
  const progressBar = getElement("progress");
  progressBar.hidden = !stage;
  if (fraction == null) progressBar.removeAttribute("value");
  else progressBar.value = fraction;
}

export function showJob({ stage, progress, error, is_cancelled: isCancelled }) {
  const [runButton, stopButton] = [getElement("run"), getElement("stop")];
  const hadFocus = [runButton, stopButton].includes(document.activeElement);
  showProgress(stage && isCancelled ? "Stopping" : stage, progress);
  if (error !== getElement("job-error").textContent) revealNamedControls(error);
  setText(getElement("job-error"), error);
  getElement("controls").disabled = Boolean(stage);
  // A disabled button would lose the keyboard's focus. The page ignores a second submission.
  runButton.ariaDisabled = Boolean(stage);
  stopButton.hidden = !stage;
  if (hadFocus && !stage) runButton.focus();
}

const renderItems = (texts) => createElement("ul", {}, texts.map((text) => createElement("li", {}, text)));

function renderChanges(changes, { action, job }) {
  const omittedCount = changes.length - MAX_LISTED_CHANGES;
  const texts = omittedCount > 1 ? [...changes.slice(0, MAX_LISTED_CHANGES), `And ${omittedCount} more changes.`] : changes;
  const message =
    job === "discover"
      ? `The list is older than its files. Press “${action}” to update it; your decisions are kept.`
      : `This result is older than its files. Press “${action}” to update it.`;
  return changes.length > 0 && createElement("div", { class: "stale" }, createElement("p", {}, message), renderItems(texts));
}

function renderSummary([name, result, workflow]) {
  const getHref = (file) => `result?${new URLSearchParams({ project: name, file })}`;
  const links = Object.entries(result.downloads).map(([file, label], index) =>
    createElement("a", { class: index ? "button" : "button primary", href: getHref(file), download: true }, `↓ ${label}`),
  );
  const reviewLink = createElement("a", { class: "button primary", href: getReviewUrl(name) }, "Review and export");
  const warningSummary = createElement("summary", {}, formatCount(result.warnings.length, "warning"));
  return [
    createElement(
      "header",
      {},
      createElement("div", {}, createElement("h3", {}, result.summary || "The list"), createElement("p", { class: "small" }, formatDate(result.modified))),
      links.length ? links : reviewLink,
    ),
    renderChanges(result.changes, workflow),
    result.warnings.length > 0 && createElement("details", {}, warningSummary, renderItems(result.warnings)),
  ];
}

function renderPreview({ project, file, title, modified }) {
  const src = `result?${new URLSearchParams({ project, file, preview: modified })}`;
  return file && createElement("iframe", { src, title: `Preview: ${title}`, sandbox: "allow-scripts" });
}

export function showResult({ name, result }, workflow) {
  getElement("result").hidden = !result;
  if (!result) return;
  const [[file, title] = []] = Object.entries(result.downloads);
  updateChildren(getElement("result-summary"), [name, result, workflow], renderSummary);
  updateChildren(getElement("preview"), { project: name, file, title, modified: result.modified }, renderPreview);
}
