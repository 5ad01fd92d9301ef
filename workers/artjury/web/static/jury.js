// Makes jurors' links. The server keeps no copy of one, so the page must not reload under it.

import { call } from "./api.js";

const panel = document.getElementById("jurors");

function showLink({ name, link }) {
  const item = document.getElementById("link").content.firstElementChild.cloneNode(true);
  const field = item.querySelector("input");
  item.querySelector("bdi").textContent = name;
  field.value = new URL(link, location).href;
  item.querySelector("button").addEventListener("click", () => {
    field.select();
    // navigator.clipboard is absent on plain HTTP, which is how a school's own network serves.
    document.execCommand("copy");
  });
  const links = document.getElementById("links");
  [...links.children].find((older) => older.querySelector("bdi").textContent === name)?.remove();
  links.append(item);
  field.select();
}

async function renewRoll() {
  const page = new DOMParser().parseFromString(await (await fetch(location)).text(), "text/html");
  document.getElementById("roll").replaceWith(page.getElementById("roll"));
}

panel.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!("invite" in form.dataset)) return;
  event.preventDefault();
  const name = new FormData(form, event.submitter).get("name");
  try {
    showLink(await call("POST", panel.dataset.jurors, { name }));
    form.reset();
    await renewRoll();
  } catch (error) {
    alert(error.message);
  }
});
