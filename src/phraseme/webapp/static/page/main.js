// Entry point: restores the colour theme, then opens the view that the address names.
import { showError } from "./alerts.js";
import { RequestError, getJson } from "./api.js";
import { getElement } from "./dom.js";
import { suppressRepeatedActivation } from "./events.js";
import { openHomePage } from "./home.js";
import { openProjectPage } from "./project.js";
import { openReviewPage } from "./review.js";
import { projectName } from "./session.js";
import { getParameter } from "./urls.js";

const root = document.documentElement;

function toggleTheme() {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const currentTheme = root.dataset.theme || systemTheme;
  localStorage.theme = root.dataset.theme = currentTheme === "dark" ? "light" : "dark";
}

async function openPage() {
  // A server that was started on one lexicon has no projects, and returns null.
  const overview = projectName ? null : await getJson("projects");
  if (!overview) await openReviewPage();
  else if (getParameter("files") || getParameter("workflow") in overview.workflows) await openProjectPage(overview);
  else openHomePage(overview);
}

root.dataset.theme = localStorage.theme ?? "";
getElement("theme").onclick = toggleTheme;
addEventListener("unhandledrejection", (event) => {
  showError(event.reason.message);
  if (event.reason instanceof RequestError) event.preventDefault(); // Any other error is a bug.
});
// After Back, a page from the browser's cache would show the state that it was left in.
addEventListener("pageshow", (event) => event.persisted && location.reload());
suppressRepeatedActivation();
openPage();
