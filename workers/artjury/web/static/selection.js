// Selects works, across the pages of one view.

import { call, counted } from "./api.js";

const view = new URLSearchParams(location.search);
for (const name of ["after", "before", "sort"]) view.delete(name);
const kept = JSON.parse(sessionStorage.selected ?? "{}");
// Another filter starts afresh, so that nothing out of sight is changed or deleted.
export const selected = new Set(kept.view === `${view}` ? kept.ids : []);

const boxes = () => [...document.querySelectorAll(".pick input")];

function show() {
  const ids = [...selected];
  for (const box of boxes()) box.checked = selected.has(box.value);
  for (const field of document.querySelectorAll("[name=ids][data-json]")) field.value = JSON.stringify(ids);
  document.querySelector("#selection").hidden = !ids.length;
  document.querySelector("#selected").textContent = `${ids.length.toLocaleString("en")} selected`;
  sessionStorage.selected = JSON.stringify({ view: `${view}`, ids });
}

let last;

function pick(box, range) {
  const all = boxes();
  const ends = [all.indexOf(box), range && all.includes(last) ? all.indexOf(last) : all.indexOf(box)];
  for (const one of all.slice(Math.min(...ends), Math.max(...ends) + 1)) {
    selected[box.checked ? "add" : "delete"](one.value);
  }
  last = box;
}

addEventListener("click", async ({ target, shiftKey }) => {
  if (target.dataset.opens) {
    const scope = selected.size ? counted(selected.size, "work") : document.querySelector("#matching").textContent;
    for (const place of document.querySelectorAll("[data-scope]")) place.textContent = scope;
  }
  if (target.matches(".pick input")) pick(target, shiftKey);
  else if (target.id === "select-none") selected.clear();
  else if (target.id === "select-all") (await call("GET", target.dataset.ids)).ids.forEach((id) => selected.add(id));
  else return;
  show();
});

document.querySelector("#column-name").addEventListener("input", ({ target }) => {
  document.querySelector("#column-value").name = `metadata.${target.value.trim()}`;
});

addEventListener("sent", () => {
  selected.clear();
  show();
});
addEventListener("refreshed", show);
show();
