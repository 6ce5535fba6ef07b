// The error banner, the notices below it, and the status message in the footer.
import { createElement, getElement, setChildren } from "./dom.js";
import { getParameter, getProjectUrl } from "./urls.js";

const errorBanner = getElement("error");
const displayedNotices = new Set();
let isDisconnected = false;

const renderDismissButton = (onclick) => createElement("button", { class: "quiet", onclick }, "Dismiss");

export const showStatus = (...message) => setChildren(getElement("status"), message);

export function clearError() {
  errorBanner.hidden = true;
  setChildren(errorBanner);
}

export function showError(message) {
  // Later requests fail for the same cause, and must not replace "A decision was not saved".
  if (errorBanner.firstChild?.textContent.endsWith(message)) return;
  setChildren(errorBanner, createElement("span", {}, message), renderDismissButton(clearError));
  errorBanner.hidden = false;
  errorBanner.scrollIntoView({ block: "nearest" });
}

/** Run the periodic request `poll`. Its error is shown once, and cleared when a later one succeeds. */
export async function trackConnection(poll) {
  try {
    await poll();
    if (isDisconnected) clearError();
    isDisconnected = false;
  } catch (error) {
    if (!isDisconnected && errorBanner.hidden) showError(error.message);
    isDisconnected = true;
  }
  return !isDisconnected;
}

/** Append each `{text, details}` notice once, so that a dismissed notice does not return. */
export function showNotices(notices) {
  for (const { text, details, is_stale: isStale } of notices) {
    const json = JSON.stringify([text, details]);
    const storageKey = `dismissed ${getParameter("project")} ${json}`;
    if (displayedNotices.has(json) || sessionStorage[storageKey]) continue;
    function dismissNotice() {
      // A reload of the review page lists the same notices again. Any other is sent only once.
      if (getParameter("project")) sessionStorage[storageKey] = "yes";
      notice.remove();
    }
    displayedNotices.add(json);
    if (isStale) getElement("notices").querySelector(".outdated")?.remove();
    const updateLink = isStale && createElement("a", { href: getProjectUrl(getParameter("project")) }, "Update the list");
    const detailItems = details.map((line) => createElement("li", {}, line));
    const notice = createElement(
      "div",
      { class: isStale ? "notice outdated" : "notice" },
      createElement("p", {}, text, " ", updateLink),
      renderDismissButton(dismissNotice),
      details.length > 0 && createElement("ul", { tabindex: 0 }, detailItems),
    );
    getElement("notices").append(notice);
  }
}
