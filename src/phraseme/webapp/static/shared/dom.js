// DOM construction and formatting. Strings become text nodes, so corpus text is never parsed as HTML.

export const getElement = (id) => document.getElementById(id);

/**
 * Example: `createElement("p", {class: "muted", onclick: handler}, "text", child)`.
 * Attributes that are false or null are omitted.
 */
export function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return setChildren(element, children);
}

/** Replace the children of `element`. Arrays are flattened; false, null and "" are omitted. */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const renderedValues = new WeakMap();

/** Set the children to `render(value)` if `value` has changed. The focused button keeps the focus. */
export function updateChildren(element, value, render) {
  const json = JSON.stringify(value);
  if (renderedValues.get(element) === json) return;
  renderedValues.set(element, json);
  const listControls = () => [...element.querySelectorAll("button, a")];
  const focusedIndex = listControls().indexOf(document.activeElement);
  setChildren(element, render(value));
  listControls()[focusedIndex]?.focus();
}

/** Setting the same text again would make a screen reader repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Wrap the segments at odd indexes, which are the tokens of the expression, in <mark>. */
export const renderHighlights = (segments) =>
  segments.map((segment, index) => (index % 2 ? createElement("mark", {}, segment) : segment));

export const formatNumber = (value) => value.toLocaleString("en");
export const formatDate = (seconds) =>
  new Date(1000 * seconds).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const formatCount = (count, singular, plural = `${singular}s`) =>
  `${formatNumber(count)} ${count === 1 ? singular : plural}`;
