// HTTP client for the local server. A failed request throws a RequestError with a message for the user.

const SERVER_STOPPED = "phraseme is not running. Start it again, and open the address that it prints.";

export class RequestError extends Error {}

export async function sendRequest(route, query = {}, options = {}) {
  const response = await fetch(`${route}?${new URLSearchParams(query)}`, options).catch(() => null);
  // A restarted server has a new token, and answers 403 to the old one.
  if (!response || response.status === 403) throw new RequestError(SERVER_STOPPED);
  if (!response.ok) throw new RequestError((await response.json()).error);
  return response;
}

export const getJson = async (route, query) => (await sendRequest(route, query)).json();
export const postBody = async (route, query, body) =>
  (await sendRequest(route, query, { method: "POST", body })).json();
export const postJson = (route, query, value = {}) => postBody(route, query, JSON.stringify(value));
