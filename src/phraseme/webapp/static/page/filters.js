// The filter form: search box, sort order, advanced filters and status tabs.
import { createElement, getElement, setChildren } from "./dom.js";
import { lexicon } from "./session.js";

const ADVANCED_FILTERS = ["category", "pattern", "min_count", "max_count", "min_score", "max_score", "subset", "known"];
const form = getElement("filters");

export const renderOptions = (values) => values.map((value) => createElement("option", {}, value));

/** Return the filters as the server's `EntryFilters`. An empty number field is null. */
export function getFilters() {
  const filters = Object.fromEntries(new FormData(form));
  for (const input of form.querySelectorAll("[type=number]")) {
    filters[input.name] = input.value === "" ? null : input.valueAsNumber;
  }
  return filters;
}

function fillForm(values) {
  for (const control of form.elements) {
    if (!(control.name in values)) continue;
    // Not `RadioNodeList.value`, whose setter ignores an empty string in Chromium.
    if (control.type === "radio") control.checked = control.value === values[control.name];
    else control.value = values[control.name];
    // A value from an old address may no longer be among the options.
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
}

export function setFilters(values) {
  fillForm(values);
  form.oninput();
}

function showActiveCount() {
  const activeCount = ADVANCED_FILTERS.filter((name) => form.elements[name].value).length;
  getElement("filter-toggle").textContent = activeCount ? `Filters · ${activeCount}` : "Filters";
  getElement("filter-toggle").classList.toggle("active", activeCount > 0);
}

/** Keep the filters that differ from `defaults` in the address, so that a reload restores them. */
function storeFilters(defaults) {
  const url = new URL(location);
  for (const [name, value] of new FormData(form)) {
    if (value === defaults[name]) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  history.replaceState(history.state, "", url);
}

export function setUpFilters(onChange) {
  const renderAnyOption = () => createElement("option", { value: "" }, "Any");
  setChildren(form.elements.category, renderAnyOption(), renderOptions(lexicon.categories));
  setChildren(form.elements.pattern, renderAnyOption(), renderOptions(lexicon.patterns));
  getElement("known").hidden = !lexicon.has_known_column;
  const defaults = Object.fromEntries(new FormData(form));
  fillForm(Object.fromEntries(new URLSearchParams(location.search)));
  showActiveCount();
  form.oninput = () => {
    showActiveCount();
    storeFilters(defaults);
    onChange();
  };
  form.onreset = (event) => {
    event.preventDefault();
    setFilters(Object.fromEntries(ADVANCED_FILTERS.map((name) => [name, ""])));
  };
  form.onsubmit = (event) => event.preventDefault();
  form.onkeydown = (event) => {
    const isDownFromSearch = event.key === "ArrowDown" && event.target === getElement("search");
    if (event.key === "Escape" || isDownFromSearch || (event.key === "Enter" && event.target.name)) {
      event.preventDefault();
      event.stopPropagation();
      getElement("list").focus();
    }
  };
  // After a mouse click on a tab (detail > 0), the arrow keys should move through the list.
  getElement("tabs").onclick = (event) => {
    if (event.detail) getElement("list").focus();
  };
}

export function toggleAdvancedFilters() {
  const panel = getElement("advanced-filters");
  panel.hidden = !panel.hidden;
  getElement("filter-toggle").ariaExpanded = !panel.hidden;
  (panel.hidden ? getElement("list") : form.elements.category).focus();
}
