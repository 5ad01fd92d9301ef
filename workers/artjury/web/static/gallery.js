// Uploads what is dropped, and keeps the page current while works are in progress.

const picker = document.querySelector("input[type=file]");
const progress = document.querySelector("#progress");
const SYSTEM_FILE = /^\.|^~\$|^(thumbs\.db|desktop\.ini)$/i;
const CATALOGUE = /\.(csv|tsv|xlsx?|ods|numbers)$/i;

/** Replaces only what has changed, so that pictures do not flicker and a choice is not lost. */
function update(shown, fresh) {
  const keyOf = (node) => (node.matches("[data-live]") ? node.id : node.outerHTML);
  const unclaimed = [...shown.children].map((node) => [keyOf(node), node]);
  const wanted = [...fresh.children].map((node) => {
    const key = keyOf(node);
    const at = unclaimed.findIndex(([other]) => other === key);
    if (at < 0) return node;
    const [[, kept]] = unclaimed.splice(at, 1);
    if (kept.matches("[data-live]")) update(kept, node);
    return kept;
  });
  for (const [, node] of unclaimed) node.remove();
  wanted.forEach((node, at) => {
    if (shown.children[at] !== node) shown.insertBefore(node, shown.children[at] ?? null);
  });
}

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement.getAttribute("href");
  update(document.querySelector("#live"), page.querySelector("#live"));
  if (focused && document.activeElement === document.body) {
    document.querySelector(`#live a[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
}

let sending = 0;

async function watch() {
  for (let turn = 1; ; turn++) {
    await new Promise((done) => setTimeout(done, 1000));
    // Works may also arrive from the command line, so a quiet gallery looks now and then.
    const due = sending || document.querySelector(".pending") || (picker && turn % 10 === 0);
    if (due && !document.hidden) await refresh();
  }
}

function say(text, kind = "") {
  const line = Object.assign(document.createElement("p"), { className: `notice ${kind}` });
  line.textContent = text;
  return progress.appendChild(line);
}

/** Returns why the file was not taken, or nothing. */
async function send([path, file]) {
  if (CATALOGUE.test(file.name)) {
    return `to use a catalogue, run: artjury evaluate FOLDER "${file.name}"`;
  }
  const body = new FormData();
  body.append("file", file, path);
  try {
    const response = await fetch("/api/evaluations", { method: "POST", body });
    if (!response.ok) return (await response.json()).error;
  } catch {
    return "it could not be read or sent";
  }
}

async function upload(found) {
  const waiting = found.filter(([, file]) => !SYSTEM_FILE.test(file.name));
  const total = waiting.length;
  if (!total) return;
  if (!sending++) progress.replaceChildren();
  const line = say(`Adding ${total}…`);
  let added = 0;
  const sender = async () => {
    for (let next; (next = waiting.shift()); ) {
      const cause = await send(next);
      if (cause) say(`${next[0]} was not added: ${cause}`, "failed");
      else line.textContent = `Added ${++added} of ${total}…`;
    }
  };
  await Promise.all([sender(), sender(), sender()]);
  line.textContent = `Added ${added} of ${total}.`;
  sending--;
  await refresh();
}

/** The files in something dropped, each with its path within the drop. */
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) {
    found.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
  return found;
}

if (picker) {
  sessionStorage.selection = location.search;
  const chosen = document.querySelector(".chips [aria-current]");
  if (chosen) chosen.parentElement.scrollLeft = chosen.offsetLeft - 80;
  picker.addEventListener("change", () => {
    upload([...picker.files].map((file) => [file.name, file]));
    picker.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
    });
  }
  addEventListener("drop", async ({ dataTransfer }) => {
    const dropped = [...dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
    });
    upload((await Promise.all(dropped)).flat());
  });
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
}

document.querySelector("#back")?.setAttribute("href", `/${sessionStorage.selection ?? ""}`);

addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

if (document.querySelector("#live")) watch();
