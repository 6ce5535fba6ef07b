// Mouse and keyboard handling for every page.

const ACTION_SELECTOR = "button, a";

/**
 * Make a double click, or a held Enter key, activate a button once.
 *
 * The first click often changes the page, so the second would act on an item that the user has not
 * read. `event.detail` is the operating system's click count: it follows the user's double-click
 * interval, and keeps counting when another element moves under the pointer.
 */
export function suppressRepeatedActivation() {
  let startedOnAction = false;

  function cancelEvent(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  function filterMouseEvent(event) {
    const isOnAction = Boolean(event.target.closest(ACTION_SELECTOR));
    if (event.detail === 1) startedOnAction = isOnAction;
    else if (event.detail > 1 && (startedOnAction || isOnAction)) cancelEvent(event);
  }

  function filterKeyEvent(event) {
    const isHeldEnter = event.repeat && event.key === "Enter";
    if (isHeldEnter && event.target.closest(ACTION_SELECTOR)) cancelEvent(event);
  }

  // A second mousedown would take the focus from a dialog that the first click opened.
  addEventListener("mousedown", filterMouseEvent, { capture: true });
  addEventListener("click", filterMouseEvent, { capture: true });
  addEventListener("keydown", filterKeyEvent, { capture: true });
}

/** Return the key's lowercase Latin letter, even in a Hebrew layout, or else `event.key`. */
export function getKeyName(event) {
  const isNonLatinLetter = event.key.length === 1 && event.key > "~" && event.code.startsWith("Key");
  const key = isNonLatinLetter ? event.code.slice("Key".length) : event.key;
  return key.length === 1 ? key.toLowerCase() : key;
}
