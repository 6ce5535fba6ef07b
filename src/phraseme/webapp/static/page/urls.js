// The addresses of the views. `main.js` selects the view by the same parameters.

const formatQuery = (query) => `?${new URLSearchParams(query)}`;

export const getParameter = (name) => new URLSearchParams(location.search).get(name) ?? "";
export const getWorkflowUrl = (workflowName) => formatQuery({ workflow: workflowName });
export const getProjectUrl = (projectName) => formatQuery({ files: projectName });
export const getReviewUrl = (projectName) => formatQuery({ project: projectName });
