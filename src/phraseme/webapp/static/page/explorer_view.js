// What the word sketch and the concordancer share: the query form, its messages, and arrow keys.
import { createElement, getElement, setChildren } from "./dom.js";
import { openAddDialog } from "./editing.js";
import { callApi, lexicon, state } from "./session.js";

const RETRY_DELAY_MS = 300;

/** `onSubmit` receives the typed text. */
export function createQueryForm(label, buttonLabel, onSubmit) {
  const input = createElement("input", { dir: "auto", lang: lexicon.language, autocomplete: "off", spellcheck: "false", required: true });
  const status = createElement("p", { class: "small", role: "status" });
  const error = createElement("p", { class: "error", role: "alert" });
  const submit = (event) => {
    event.preventDefault();
    onSubmit(input.value);
  };
  const element = createElement(
    "form",
    { class: "query", onsubmit: submit },
    createElement("label", { class: "field" }, label, input),
    createElement("button", { class: "primary" }, buttonLabel),
  );
  let latestRequestId = 0;

  /** Resolve to the response, or to null if the request failed or a later one replaced it. */
  async function sendRequest(route, body) {
    const requestId = ++latestRequestId;
    const isLatest = () => requestId === latestRequestId;
    setChildren(error);
    while (state.corpus.phase === "pending" && isLatest()) {
      setChildren(status, "Waiting until the corpus is read…");
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
    }
    if (!isLatest()) return null;
    setChildren(status, "Searching…");
    const response = await callApi(route, body).catch((failure) => {
      if (isLatest()) setChildren(error, failure.message);
      return null;
    });
    if (!isLatest()) return null;
    setChildren(status);
    return response;
  }

  /** The page's status line lies behind the panel, so its message is repeated here. */
  function addEntry(expression, onAdded = () => {}) {
    const [dialog, pageStatus, focused] = [getElement("dialog"), getElement("status"), document.activeElement];
    setChildren(pageStatus);
    openAddDialog(expression);
    dialog.addEventListener("close", function handleClose() {
      if (dialog.open) return; // A question has replaced the form.
      dialog.removeEventListener("close", handleClose);
      focused.focus();
      const message = [...pageStatus.cloneNode(true).childNodes];
      if (message.length) Promise.resolve(onAdded()).then(() => setChildren(status, message));
    });
  }

  return { element, input, messages: [error, status], sendRequest, addEntry };
}

/** Make `items` one tab stop, within which the up and down arrows, Home and End move the focus. */
export function enableArrowKeys(container, getItems) {
  container.addEventListener("focusin", (event) => {
    const items = getItems();
    if (items.includes(event.target)) for (const item of items) item.tabIndex = item === event.target ? 0 : -1;
  });
  container.addEventListener("keydown", (event) => {
    const items = getItems();
    const index = items.indexOf(event.target);
    const target = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: items.length - 1 }[event.key];
    if (index < 0 || target === undefined) return;
    event.preventDefault();
    items[target]?.focus();
  });
}
