// State that the modules of the review page share, and the queue of write requests.
import { postJson } from "./api.js";
import { formatNumber, getElement } from "./dom.js";
import { getParameter } from "./urls.js";

export const projectName = getParameter("project");
export const lexicon = {}; // The response of the "lexicon" route.
export const state = { revision: 0, counts: {}, corpus: {} };

let writeQueue = Promise.resolve();
let pendingWriteCount = 0;

export const callApi = (route, body) => postJson(route, { project: projectName }, body);
export const hasPendingWrites = () => pendingWriteCount > 0;
export const waitForWrites = () => writeQueue;

/** Call `sendWrite` after all earlier writes, so that changes are stored in keystroke order. */
export function enqueueWrite(sendWrite) {
  pendingWriteCount += 1;
  getElement("saved").textContent = "Saving…";
  const result = writeQueue.then(sendWrite);
  function finishWrite(label) {
    pendingWriteCount -= 1;
    if (!pendingWriteCount) getElement("saved").textContent = label;
  }
  writeQueue = result.then(
    (newState) => {
      updateState(newState);
      finishWrite("Saved");
    },
    () => finishWrite("Not saved"),
  );
  return result;
}

export function updateState({ revision, counts, corpus }) {
  Object.assign(state, { revision, counts, corpus });
  for (const element of document.querySelectorAll("[data-count]")) {
    element.textContent = formatNumber(counts[element.dataset.count]);
  }
}

addEventListener("beforeunload", (event) => {
  if (hasPendingWrites()) event.preventDefault();
});
