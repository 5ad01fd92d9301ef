// Sends each <form data-api="METHOD /path"> to the API as JSON, then shows the page anew.
// A field named `a.b` is `b` within `a`. `data-then` is where to go instead of reloading.

import { call } from "./api.js";

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if ("json" in field.dataset) return JSON.parse(field.value);
  if (field.value === "" && (field.type === "number" || "nullable" in field.dataset)) return null;
  return field.type === "number" ? field.valueAsNumber : field.value;
}

function bodyOf(form, pressed) {
  const body = {};
  for (const field of form.elements) {
    const unchosen = field.type === "radio" ? !field.checked : field.matches("button") && field !== pressed;
    if (!field.name || field.disabled || unchosen) continue;
    const [, outer, inner] = field.name.match(/^([^.]*)(?:\.(.*))?$/s);
    if (inner === undefined) body[outer] = valueOf(field);
    else (body[outer] ??= {})[inner] = valueOf(field);
  }
  return body;
}

function complain(form, cause) {
  const line = form.querySelector("[role=alert]") ?? form.appendChild(document.createElement("p"));
  Object.assign(line, { className: "notice failed", role: "alert", textContent: cause });
}

addEventListener("submit", async (event) => {
  const form = event.target;
  const options = { ...form.dataset, ...event.submitter?.dataset };
  if (!options.api || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  if (form.ariaBusy || (options.confirm && !confirm(options.confirm))) return;
  const [method, path] = options.api.split(" ");
  form.ariaBusy = "true";
  try {
    const answer = await call(method, path, method === "DELETE" ? undefined : bodyOf(form, event.submitter));
    if (!options.then) location.reload();
    else location.assign(options.then.replace(/{(\w+)}/, (_, name) => encodeURIComponent(answer[name])));
  } catch (error) {
    complain(form, error.message);
  } finally {
    form.ariaBusy = null;
  }
});
