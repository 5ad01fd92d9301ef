// Asks what a dropped spreadsheet holds, and sends it until it is read or left out.

import { call } from "./api.js";
import { attempt } from "./forms.js";
import { refresh } from "./live.js";
import { Report, reworded } from "./report.js";

export async function addTable(collection, file) {
  const dialog = document.querySelector("#table");
  const form = dialog.querySelector("form");
  const report = new Report();
  let answer;
  form.reset();
  form.querySelector(".outcome")?.remove();
  form.querySelector("[data-name]").textContent = file.name;
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(form, async () => {
      const body = new FormData(form);
      const route = body.get("holds");
      for (const [name, value] of [...body]) if (!value || name === "holds") body.delete(name);
      body.append("file", file);
      try {
        answer = await call("POST", `${collection}/${route}`, body);
      } catch (error) {
        form.querySelector("details").open = true;
        throw new Error(reworded(error.message));
      }
      dialog.close();
    });
  };
  report.say(`Reading ${file.name}…`);
  dialog.showModal();
  await new Promise((done) => (dialog.onclose = done));
  report.say(answer?.summary ?? `${file.name} was left out.`);
  for (const problem of answer?.problems ?? []) report.name(problem);
  await refresh();
}
