// Takes what is chosen or dropped: pictures and ZIPs first, then the tables that describe them.

import { Batch } from "./sending.js";
import { addTable } from "./tables.js";

const drop = document.querySelector("#drop");
const TABLE = /^(?!\._|~\$|\.~).*\.(csv|tsv|xlsx|xlsm|xls|ods|numbers)$/i;

let queue = Promise.resolve();
let unfinished = 0;

/** Drops take turns, so that a table waits for the pictures that were dropped before it. */
function add(found) {
  const collection = `/api/collections/${encodeURIComponent(drop.dataset.collection)}`;
  const isTable = ([, file]) => TABLE.test(file.name);
  const others = found.filter((one) => !isTable(one));
  const batch = others.length && new Batch(collection, others);
  unfinished++;
  queue = queue.then(async () => {
    try {
      if (batch) await batch.send();
      for (const [, file] of found.filter(isTable)) await addTable(collection, file);
    } finally {
      unfinished--;
    }
  });
}

/** The files in something dropped, each with its path within the drop. */
async function filesIn(entry) {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    // One that cannot be opened goes on as an empty file, and so is named with the others that failed.
    const file = await new Promise((done) => entry.file(done, () => done(new File([], entry.name))));
    return [[path, file]];
  }
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((done) => reader.readEntries(done, () => done([])))).length; ) {
    found.push(...(await Promise.all(some.map(filesIn))).flat());
  }
  return found;
}

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
  });
}

if (drop) {
  drop.addEventListener("change", ({ target }) => {
    add([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  });
  addEventListener("drop", async ({ dataTransfer }) => {
    const dropped = [...dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
    });
    add((await Promise.all(dropped)).flat());
  });
  addEventListener("beforeunload", (event) => unfinished && event.preventDefault());
}
