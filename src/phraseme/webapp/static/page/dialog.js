// The modal dialog, and the form controls used in it.
import { createElement, getElement, setChildren } from "./dom.js";

const dialog = getElement("dialog");

/** This dialog, or the panel of the word sketch. */
export const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));

/**
 * Open the dialog, replacing its current content.
 *
 * `buttonClasses` maps each submit button's label to its CSS class; Enter presses the first.
 * `onSubmit` receives the form's values and the label. If it throws, the dialog stays open with the
 * error and the typed values.
 */
export function openDialog(title, content, buttonClasses = {}, onSubmit = () => {}) {
  const errorMessage = createElement("p", { class: "error", role: "alert" });
  const submitButtons = Object.entries(buttonClasses).map(([label, className]) =>
    createElement("button", { class: className, value: label }, label),
  );
  const cancelButton = createElement(
    "button",
    { type: "button", class: "quiet", onclick: () => dialog.close() },
    submitButtons.length ? "Cancel" : "Close",
  );
  const form = createElement(
    "form",
    {},
    createElement("h2", { id: "dialog-title" }, title),
    content,
    errorMessage,
    createElement("div", { class: "buttons" }, cancelButton, submitButtons),
  );
  form.onkeydown = (event) => {
    const lacksImplicitSubmit = event.target.matches("textarea, select, [type=radio]");
    if (event.key === "Enter" && lacksImplicitSubmit && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      submitButtons[0]?.click();
    }
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = true;
    try {
      await onSubmit(Object.fromEntries(new FormData(form)), event.submitter.value);
      // The form is disconnected if `onSubmit` opened another dialog.
      if (form.isConnected) dialog.close();
    } catch (error) {
      errorMessage.textContent = error.message;
    } finally {
      form.ariaBusy = false;
    }
  };
  dialog.close();
  setChildren(dialog, form);
  getElement("list").focus(); // Closing a dialog returns the focus to the element that had it.
  dialog.showModal();
}

/** Open the dialog. Resolve to the label of the pressed button, or to null if it is cancelled. */
export function chooseInDialog(title, content, buttonClasses) {
  return new Promise((resolve) => {
    openDialog(title, content, buttonClasses, (_, label) => resolve(label));
    // The event is asynchronous, so it may come from the dialog that this one replaced.
    dialog.onclose = () => dialog.open || resolve(null);
  });
}

export const renderField = (label, control) => createElement("label", { class: "field" }, label, control);

/** Each of `choices` is `[value, ...label]`. The first is checked. */
export function renderRadioGroup(legend, name, choices) {
  const radios = choices.map(([value, ...label], index) =>
    createElement("label", {}, createElement("input", { type: "radio", name, value, checked: index === 0 }), label),
  );
  return createElement("fieldset", {}, createElement("legend", {}, legend), radios);
}
