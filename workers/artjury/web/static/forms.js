// Sends each <form data-api="METHOD /path"> to the API as JSON, then shows the page anew.
//
// On a form:   data-then     where to go instead of reloading; {name} is taken from the answer
//              data-confirm  a question to ask first
//              data-changes  only the fields that were changed are sent
// On a field:  data-nullable empty is null;  data-json  the value is JSON;  data-list  a tick adds
//              its value to a list. A field named `a.b` is `b` within `a`.
// On a button: data-opens    the id of a dialog;  data-closes

import { call } from "./api.js";

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if ("json" in field.dataset) return JSON.parse(field.value);
  if (field.type === "number") return field.value === "" ? null : field.valueAsNumber;
  return "nullable" in field.dataset && !field.value.trim() ? null : field.value;
}

function counts(field, form, pressed) {
  if (!field.name || field.disabled) return false;
  if (field.matches("button")) return field === pressed;
  if (field.matches("[type=radio], [data-list]")) return field.checked;
  return !("changes" in form.dataset) || field.value !== field.defaultValue;
}

export function bodyOf(form, pressed) {
  const body = {};
  for (const field of [...form.elements].filter((one) => counts(one, form, pressed))) {
    const [, outer, inner] = field.name.match(/^([^.]*)(?:\.(.*))?$/s);
    if ("list" in field.dataset) (body[outer] ??= []).push(field.value);
    else if (inner === undefined) body[outer] = valueOf(field);
    else (body[outer] ??= Object.create(null))[inner] = valueOf(field);
  }
  return body;
}

/** Runs one action of a form at a time, and shows in the form why it failed. */
export async function attempt(form, action) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  form.querySelector(".outcome")?.remove();
  try {
    await action();
  } catch (error) {
    tell(form, error.message, "failed");
  } finally {
    form.ariaBusy = null;
  }
}

export function tell(form, text, kind = "") {
  const line = { className: `outcome notice ${kind}`, role: "alert", dir: "auto", textContent: text };
  form.appendChild(Object.assign(document.createElement("p"), line)).scrollIntoView({ block: "nearest" });
}

function go(then, answer) {
  if (!then) return location.reload();
  location.assign(then.replace(/{(\w+)}/, (_, name) => encodeURIComponent(answer[name])));
}

addEventListener("submit", (event) => {
  const form = event.target;
  const options = { ...form.dataset, ...event.submitter?.dataset };
  if (!options.api) return;
  event.preventDefault();
  if (options.confirm && !confirm(options.confirm)) return;
  const [method, path] = options.api.split(" ");
  const body = method === "DELETE" ? undefined : bodyOf(form, event.submitter);
  attempt(form, async () => {
    const answer = await call(method, path, body);
    form.dispatchEvent(new Event("sent", { bubbles: true }));
    go(options.then, answer);
  });
});

addEventListener("click", ({ target }) => {
  if (target.dataset.opens) document.getElementById(target.dataset.opens).showModal();
  if ("closes" in target.dataset) target.closest("dialog").close();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});
