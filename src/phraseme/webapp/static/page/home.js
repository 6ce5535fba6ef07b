// The start page: the tasks, and the projects with their renaming and deletion.
import { clearError, showError } from "./alerts.js";
import { getJson, postJson } from "./api.js";
import { openDialog, renderField } from "./dialog.js";
import { createElement, formatCount, formatDate, getElement, renderHighlights, setChildren } from "./dom.js";
import { handleDroppedFiles } from "./dropped_files.js";
import { getProjectUrl, getReviewUrl, getWorkflowUrl } from "./urls.js";

// What each task's result looks like. The segments at odd indexes are highlighted.
const SPECIMENS = {
  terms: ["a ", "layer mask", " hides"],
  expressions: ["", "spill the beans"],
  bilingual: ["layer → ", "calque"],
  annotate: ["", "gave", " it ", "up", " at last"],
  check: ["", "couche", " ≠ calque"],
};

export function openHomePage(overview) {
  getElement("name").textContent = "Start";
  setChildren(getElement("workflows"), Object.entries(overview.workflows).map(renderWorkflow));
  setChildren(getElement("storage"), "Projects are stored in ", createElement("code", {}, overview.directory));
  showProjects(overview);
  getElement("home").hidden = false;
  handleDroppedFiles(() => showError("Choose a task first, then drop the files on its page."));
  // Another tab may have changed the projects.
  document.onvisibilitychange = async () => document.hidden || showProjects(await getJson("projects"));
}

function renderWorkflow([name, { title, description }]) {
  const link = createElement(
    "a",
    { class: "card", href: getWorkflowUrl(name) },
    createElement("span", { class: "specimen", "data-workflow": name, "aria-hidden": "true" }, renderHighlights(SPECIMENS[name])),
    createElement("strong", {}, title),
    createElement("span", { class: "muted" }, description),
  );
  return createElement("li", {}, link);
}

function showProjects({ projects, deleted_projects: deletedNames, workflows }) {
  getElement("project-section").hidden = !projects.length;
  getElement("deleted-section").hidden = !deletedNames.length;
  setChildren(getElement("projects"), projects.map((project) => renderProject(project, workflows[project.workflow])));
  setChildren(getElement("deleted-projects"), deletedNames.map(renderDeletedProject));
}

function renderAction(label, projectName, onclick) {
  return createElement("button", { class: "quiet", "aria-label": `${label} ${projectName}`, onclick }, label);
}

function renderState(project) {
  const renderChip = (className, label) => createElement("span", { class: `chip ${className}` }, label);
  if (project.is_running) return renderChip("", "Running");
  if (!project.has_result) return renderChip("skip", "Not run yet");
  return project.is_stale && renderChip("warning", "Out of date");
}

function renderProject(project, workflow) {
  const { name } = project;
  const hasList = project.has_result && workflow.job === "discover" && !project.is_running;
  const details = [workflow?.title, formatCount(project.file_count, "file"), formatDate(project.modified)];
  return createElement(
    "li",
    {},
    createElement(
      "div",
      {},
      createElement("a", { href: hasList ? getReviewUrl(name) : getProjectUrl(name) }, createElement("bdi", {}, name)),
      renderState(project),
      createElement("p", { class: "small" }, details.filter(Boolean).join(" · ")),
    ),
    renderAction("Rename", name, () => openRenameDialog(name)),
    renderAction("Delete", name, () => updateProject("delete", name, `Restore ${name}`)),
  );
}

function renderDeletedProject(name) {
  return createElement(
    "li",
    {},
    createElement("div", {}, createElement("bdi", {}, name)),
    renderAction("Restore", name, () => updateProject("undelete", name, `Rename ${name}`)),
    renderAction("Erase", name, () => openEraseDialog(name)),
  );
}

function focusAction(label) {
  [...getElement("home").querySelectorAll("button")].find((button) => button.ariaLabel === label)?.focus();
}

/** The clicked button disappears, so the one with the accessible name `nextLabel` gets the focus. */
async function updateProject(route, name, nextLabel) {
  clearError();
  showProjects(await postJson(route, { project: name }));
  focusAction(nextLabel);
}

function openRenameDialog(name) {
  const input = createElement("input", { name: "name", value: name, required: true, maxlength: 100, dir: "auto" });
  openDialog("Rename the project", renderField("Name", input), { Rename: "primary" }, async (values) => {
    const renamed = await postJson("rename", { project: name, name: values.name });
    showProjects(await getJson("projects"));
    setTimeout(() => focusAction(`Rename ${renamed.name}`)); // Once the dialog has closed.
  });
  input.select();
}

function openEraseDialog(name) {
  const warning = createElement("p", {}, "Its files, results and decisions are removed from this computer for good.");
  const title = ["Erase “", createElement("bdi", {}, name), "”?"];
  openDialog(title, warning, { Erase: "reject" }, () => updateProject("erase", name));
}
