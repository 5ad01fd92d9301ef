// Downloads the selected works, or else all that match, as a dialog's form describes.

import { counted, request } from "./api.js";
import { attempt, bodyOf, tell } from "./forms.js";
import { selected } from "./selection.js";

async function download(form) {
  const { format, limit, ...choices } = bodyOf(form);
  const body = { ...JSON.parse(form.dataset.filters), ...choices };
  if (selected.size) body.ids = [...selected];
  if (limit) body.limit = limit;
  const { response, content } = await request("POST", `${form.dataset.download}.${format}`, body);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = `${body.collection ?? "artjury"} ${format === "zip" ? "feedback" : "evaluations"}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  const leftOut = Number(response.headers.get("Works-Left-Out"));
  const why = format === "zip" ? "“Left out.txt” in the ZIP names each." : "Each is ineligible, blank or not an artwork.";
  if (leftOut) tell(form, `Downloaded without ${counted(leftOut, "work")}. ${why}`);
  else form.closest("dialog").close();
}

addEventListener("submit", (event) => {
  if (!event.target.dataset.download) return;
  event.preventDefault();
  attempt(event.target, () => download(event.target));
});
