// A project's settings form, generated from the server's description of the controls.
import { createElement, getElement, setChildren } from "./dom.js";

let displayedSettings = {};

const getInputs = () => [...getElement("controls").elements];

function renderControl(name, { type, label, placeholder, choices }) {
  if (type === "checkbox") return createElement("label", {}, createElement("input", { type, name }), label);
  const options = Object.entries(choices).map(([value, text]) => createElement("option", { value }, text));
  const input =
    type === "select"
      ? createElement("select", { name }, options)
      : createElement("input", { type, name, min: type === "number" && 1, placeholder, title: placeholder });
  return createElement("label", { class: "field" }, label, input);
}

/** Render a choice among the workflows that make the same kind of result, if there are several. */
function renderWorkflowControl(workflows, selectedName) {
  const entries = Object.entries(workflows).filter(([, { job }]) => job === workflows[selectedName].job);
  const options = entries.map(([value, { title }]) => createElement("option", { value, selected: value === selectedName }, title));
  const select = createElement("select", { name: "workflow" }, options);
  return options.length > 1 && createElement("label", { class: "field" }, "Task", select);
}

export function renderSettings({ workflows, controls }, workflowName) {
  const renderControls = (names) => names.map((name) => renderControl(name, controls[name]));
  const workflow = workflows[workflowName];
  const advancedControls = [renderControls(workflow.advanced_controls), renderWorkflowControl(workflows, workflowName)];
  displayedSettings = { workflow: workflowName };
  setChildren(
    getElement("controls"),
    renderControls(workflow.basic_controls),
    createElement("details", {}, createElement("summary", {}, "More settings"), advancedControls),
  );
}

function getInputValue(input) {
  if (input.type === "checkbox") return input.checked;
  if (input.value.trim() === "") return null;
  return input.type === "number" ? input.valueAsNumber : input.value.trim();
}

export const getSettings = () =>
  Object.fromEntries(getInputs().map((input) => [input.name, getInputValue(input)]));

/** Only the values that have changed on the server are set, so that no typing is overwritten. */
export function setSettings(settings) {
  for (const input of getInputs()) {
    const value = settings[input.name];
    if (value === displayedSettings[input.name]) continue;
    if (input.type === "checkbox") input.checked = value;
    else if (value !== null || input.name in displayedSettings) input.value = value ?? "";
    // A saved advanced setting must be visible, since it changes the result.
    if (value) input.closest("details")?.setAttribute("open", "");
  }
  displayedSettings = settings;
}

/** Open the collapsed section if `message` names one of its controls. */
export function revealNamedControls(message) {
  const details = getElement("controls").querySelector("details");
  const labels = [...details.querySelectorAll("label")].map((label) => label.textContent);
  if (labels.some((label) => message.includes(`“${label}”`))) details.open = true;
}
