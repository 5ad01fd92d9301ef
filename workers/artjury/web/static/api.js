// Calls the HTTP API from a page.

/** The server cannot be reached, or cannot reach its store. Trying again may help. */
export class Outage extends Error {}

/** Returns the answer, or throws its cause. `body` is a FormData, or goes as JSON. */
export async function call(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  let response, text;
  try {
    response = await fetch(path, { method, headers, body: isJson ? JSON.stringify(body) : body });
    text = await response.text();
  } catch {
    throw new Outage("The server cannot be reached.");
  }
  const answer = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok) return answer;
  const cause = answer?.error ?? `The server answered ${response.status}.`;
  throw [502, 503, 504].includes(response.status) ? new Outage(cause) : new Error(cause);
}
