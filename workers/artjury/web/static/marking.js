// A juror's page. The next picture comes only once the server has stored the mark, so what is
// on the screen is always the first work that is not yet marked, and closing the page loses nothing.
const RETRY_MS = 1000;
const TIMEOUT_MS = 15000;

const [root, picture, steps, comment, status, undo, abstain] =
  ["marking", "picture", "steps", "comment", "status", "undo", "abstain"].map((id) => document.getElementById(id));
const api = root.dataset.api;
let turn = null;

function say(text, failed = false) {
  status.textContent = text;
  status.classList.toggle("failed", failed);
}

// Every request can be repeated safely, so it is, for as long as the server is away.
async function call(method, path, body) {
  for (;;) {
    let response, answer;
    try {
      response = await fetch(api + path, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(TIMEOUT_MS) });
      answer = await response.text();
    } catch {
      response = null;
    }
    if (response?.ok) return answer ? JSON.parse(answer) : null;
    if (response && response.status < 500) throw new Error(causeIn(answer));
    say(`${method === "GET" ? "The server is away." : "Not saved yet: keep this page open."} Trying again…`, true);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function causeIn(answer) {
  try {
    return JSON.parse(answer).error;
  } catch {
    return "The server refused that.";
  }
}

function stepButton({ mark, key }) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: mark });
  button.setAttribute("aria-keyshortcuts", key);
  if (key !== String(mark)) button.append(Object.assign(document.createElement("kbd"), { textContent: key, ariaHidden: true }));
  button.addEventListener("click", () => give(mark, button));
  return button;
}

function load() {
  picture.src = `${api}/pictures/${turn.picture}`;
  return picture.decode();
}

async function show(next) {
  turn = next;
  picture.hidden = true;
  comment.value = turn.comment;
  const drawn = JSON.stringify(turn.steps);
  if (steps.dataset.drawn !== drawn) steps.replaceChildren(...turn.steps.map(stepButton));
  steps.dataset.drawn = drawn;
  document.getElementById("progress").textContent = `${turn.done} of ${turn.works} done`;
  document.getElementById("finished").hidden = Boolean(turn.picture);
  if (!turn.picture) return;
  try {
    // If the server went away just now, the call waits for it to come back.
    await load().catch(() => call("GET", "/turn").then(load));
  } catch {
    throw new Error("The picture did not load. Reload the page, or abstain.");
  }
  picture.hidden = false;
}

function setBusy(busy) {
  root.dataset.busy = busy;
  steps.querySelector(".chosen")?.classList.toggle("chosen", busy);
  for (const button of steps.children) button.disabled = picture.hidden && !busy;
  abstain.disabled = comment.disabled = !turn?.picture;
  undo.disabled = !turn?.last;
}

async function act(action) {
  setBusy(true);
  try {
    say(await action());
  } catch (error) {
    say(error.message, true);
  }
  setBusy(false);
}

const isBusy = () => root.dataset.busy === "true";
const advance = async () => show(await call("GET", "/turn"));

function give(mark, button) {
  if (isBusy()) return;
  button?.classList.add("chosen");
  act(async () => {
    try {
      await call("PUT", `/marks/${turn.picture}`, { mark, comment: comment.value, scale: turn.scale });
    } finally {
      await advance();
    }
    return mark === null ? "Abstained" : `Saved ${mark}`;
  });
}

abstain.addEventListener("click", () => give(null));
undo.addEventListener("click", () => {
  if (isBusy()) return;
  act(async () => {
    await show(await call("DELETE", `/marks/${turn.last}`));
    return "Undone: mark this one again";
  });
});

document.addEventListener("keydown", (event) => {
  if (event.target === comment) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) comment.blur();
    return;
  }
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = [...root.querySelectorAll("[aria-keyshortcuts]")].find(
    (one) => one.getAttribute("aria-keyshortcuts") === event.key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (control === comment) comment.focus();
  else control.click();
});

act(async () => {
  await advance();
  return "";
});
