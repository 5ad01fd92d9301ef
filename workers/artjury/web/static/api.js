// Calls the HTTP API from a page.

/** The server cannot be reached, or cannot reach its store. Trying again may help. */
export class Outage extends Error {}

/** Returns the response and all its content, or throws the cause. `body` is a FormData, or goes as JSON. */
export async function request(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  let response, content;
  try {
    response = await fetch(path, { method, headers, body: isJson ? JSON.stringify(body) : body });
    content = await response.blob();
  } catch {
    throw Object.assign(new Outage("The server cannot be reached."), { unanswered: true });
  }
  if (response.ok) return { response, content };
  const cause = (await jsonIn(content))?.error ?? `The server answered ${response.status}.`;
  throw [502, 503, 504].includes(response.status) ? new Outage(cause) : new Error(cause);
}

const jsonIn = async (content) => (content.type.includes("json") ? JSON.parse(await content.text()) : null);

export async function call(method, path, body) {
  return jsonIn((await request(method, path, body)).content);
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
