// Formatting of corpus text inside the English interface, with its own language and direction.
import { createElement } from "./dom.js";
import { lexicon, projectName } from "./session.js";

export const STATUSES = {
  accept: { icon: "✓", label: "Accepted" },
  reject: { icon: "✕", label: "Rejected" },
  skip: { icon: "–", label: "Skipped" },
  merged: { icon: "↳", label: "Merged" },
  removed: { icon: "", label: "Removed" },
};

export const getDirection = () => (lexicon.is_right_to_left ? "rtl" : "ltr");
/** Not `dir="auto"`: a Hebrew sentence that starts with a Latin word is still right-to-left. */
export const getLanguageAttributes = () => ({ dir: getDirection(), lang: lexicon.language });

export const renderTerm = (text, attributes) =>
  createElement("bdi", { ...getLanguageAttributes(), ...attributes }, text);
export const renderQuotedTerm = (text) => ["“", renderTerm(text), "”"];
export const renderHint = (...text) => createElement("span", { class: "small" }, text);

/** Render an English sentence, isolating the direction of each “quoted” span. */
export const renderWithQuotes = (sentence) =>
  sentence.split(/(?<=“)([^”]*)(?=”)/).map((part, index) => (index % 2 ? renderTerm(part) : part));

export const getFileName = (path) => path.split(/[\\/]/).pop();
/** The user never typed a project's directory, and it changes when the project is renamed. */
export const getDocumentPath = (path) => (projectName ? path.replace(/^(?:.*[\\/])?texts[\\/]/, "") : path);
export const renderDocumentName = (path) =>
  createElement("bdi", { class: "source", title: getDocumentPath(path) }, getFileName(path));
export const capitalizeText = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Format a probability, which is never rounded up to 1.00, or an association measure. */
export function formatScore(value) {
  if (value == null) return "";
  if (Math.abs(value) < 100) return (value < 1 ? Math.min(value, 0.99) : value).toFixed(2);
  return value.toLocaleString("en", { notation: "compact" });
}
