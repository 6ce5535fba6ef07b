// A project's page: its name, files and settings, and the job that makes its result.
import { clearError, showError, trackConnection } from "./alerts.js";
import { getJson, postJson } from "./api.js";
import { getElement } from "./dom.js";
import { handleDroppedFiles } from "./dropped_files.js";
import { renderFileInputs, showFiles } from "./file_list.js";
import { showJob, showProgress, showResult } from "./results.js";
import { getSettings, renderSettings, setSettings } from "./settings.js";
import { addFiles } from "./uploads.js";
import { getParameter, getProjectUrl, getReviewUrl, getWorkflowUrl } from "./urls.js";

const BUSY_POLL_INTERVAL_MS = 300;
const IDLE_POLL_INTERVAL_MS = 2000;
const DEFAULT_NAMES = {
  terms: "Terms",
  expressions: "Expressions",
  bilingual: "Glossary",
  annotate: "Annotation",
  check: "Check",
};

const nameInput = getElement("project-name");
let overview;
let workflowName;
let projectName = getParameter("files"); // Empty until the first file creates the project.
let isAwaitingJob = false;
let pollTimer;
// Requests reach the server in the order of the user's actions, and never under an old name.
let requestQueue = Promise.resolve();
let pendingActionCount = 0;

const getWorkflow = () => overview.workflows[workflowName];
const callProject = (route, query, body) => postJson(route, { project: projectName, ...query }, body);

function enqueueAction(action) {
  pendingActionCount += 1;
  clearError();
  requestQueue = requestQueue
    .then(action)
    .catch((error) => showError(error.message))
    .finally(() => (pendingActionCount -= 1))
    .then(refreshProject);
}

export async function openProjectPage(initialOverview) {
  overview = initialOverview;
  const project = projectName && (await getJson("project", { project: projectName }));
  showWorkflow(project ? project.settings.workflow : getParameter("workflow"));
  nameInput.value = nameInput.defaultValue = projectName || findUnusedName(overview.projects);
  nameInput.onchange = () => enqueueAction(renameProject);
  getElement("settings").onchange = ({ target }) => {
    if (target.name === "workflow" && !projectName) return location.replace(getWorkflowUrl(target.value));
    const changes = { [target.name]: getSettings()[target.name] };
    enqueueAction(() => projectName && callProject("settings", {}, changes));
  };
  getElement("settings").onsubmit = (event) => {
    event.preventDefault();
    enqueueAction(startJob);
  };
  getElement("stop").onclick = () => enqueueAction(() => callProject("stop"));
  handleDroppedFiles((files, group) => addToProject(group ?? "texts", files));
  addEventListener("beforeunload", (event) => pendingActionCount && event.preventDefault());
  getElement("project").hidden = false;
  if (project) showProject(project);
  schedulePoll(project);
}

function showWorkflow(name) {
  workflowName = name;
  const { title, description, action } = getWorkflow();
  getElement("name").textContent = projectName || "New project";
  getElement("workflow-title").textContent = title;
  getElement("workflow-description").textContent = description;
  getElement("run").textContent = action;
  document.title = `${title} – phraseme`;
  renderSettings(overview, workflowName);
  renderFileInputs(overview, getWorkflow(), {
    onAdd: addToProject,
    onMove: (route, { group, name: file }) => enqueueAction(() => callProject(route, { group, file })),
  });
}

function findUnusedName(projects) {
  const usedNames = new Set(projects.map((project) => project.name.toLowerCase()));
  let number = 1;
  while (usedNames.has(`${DEFAULT_NAMES[workflowName]} ${number}`.toLowerCase())) number += 1;
  return `${DEFAULT_NAMES[workflowName]} ${number}`;
}

function setProjectName(name) {
  nameInput.value = nameInput.defaultValue = projectName = name;
  history.replaceState(null, "", getProjectUrl(name));
}

async function createProject() {
  // Another tab may have taken the suggested name since this page was opened.
  const isSuggested = nameInput.value === nameInput.defaultValue;
  const project = isSuggested ? findUnusedName((await getJson("projects")).projects) : nameInput.value;
  setProjectName((await postJson("create", { project }, { workflow: workflowName, ...getSettings() })).name);
}

async function renameProject() {
  if (!projectName) return;
  try {
    setProjectName((await callProject("rename", { name: nameInput.value })).name);
  } finally {
    nameInput.value = projectName;
  }
}

function addToProject(group, files) {
  if (!files.length) return;
  enqueueAction(async () => {
    if (!projectName) await createProject();
    const { is_single: isSingle } = getWorkflow().inputs.find((input) => input.group === group);
    const onProgress = (fraction) => showProgress("Copying files", fraction);
    await addFiles(projectName, group, files, { isSingle, onProgress });
  });
}

async function startJob() {
  if (!projectName) throw new Error(`Add a file under “${overview.group_labels.texts}” first.`);
  if (isAwaitingJob) return;
  await callProject("settings", {}, getSettings());
  await callProject("run");
  isAwaitingJob = true;
}

async function refreshProject() {
  let project;
  await trackConnection(async () => {
    if (!projectName) return showProgress("");
    project = await getJson("project", { project: projectName });
    showProject(project);
  });
  // Without an answer, nothing is known to be running.
  if (!project) showProgress("");
  schedulePoll(project);
}

function schedulePoll(project) {
  const isBusy = project && (project.job.stage || project.files.some((file) => !file.is_removed && !file.summary));
  clearTimeout(pollTimer);
  const enqueuePoll = () => (requestQueue = requestQueue.then(refreshProject));
  pollTimer = setTimeout(enqueuePoll, isBusy ? BUSY_POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS);
}

function showProject(project) {
  const { job, settings } = project;
  if (settings.workflow !== workflowName) showWorkflow(settings.workflow);
  if (!pendingActionCount) setSettings(settings);
  document.title = `${project.name} – phraseme`;
  getElement("name").textContent = project.name;
  nameInput.readOnly = Boolean(job.stage);
  showFiles(project);
  showResult(project, getWorkflow());
  showJob(job);
  const hasSucceeded = isAwaitingJob && !job.stage && !job.error && !job.is_cancelled && project.result;
  isAwaitingJob = Boolean(job.stage);
  if (!hasSucceeded) return;
  if (getWorkflow().job === "discover") location.assign(getReviewUrl(project.name));
  else getElement("result").focus();
}
