// Keeps the page current while works are in progress.

/** Replaces only what has changed, so that pictures do not flicker and a choice is not lost. */
function update(shown, fresh) {
  const keyOf = (node) => (node.matches("[data-live], [data-kept]") ? node.id : node.outerHTML.replaceAll(' open=""', ""));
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

export const pause = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));

export async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  const html = await response?.text().catch(() => null);
  document.querySelector("#offline").hidden = Boolean(html) && response.status < 500;
  if (!html || !response.ok || document.querySelector("#live dialog[open]")) return;
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("#live");
  const focused = document.activeElement.getAttribute("href");
  if (fresh) update(document.querySelector("#live"), fresh);
  if (focused && document.activeElement === document.body) {
    document.querySelector(`#live a[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
  dispatchEvent(new Event("refreshed"));
}

async function watch() {
  for (let turn = 1; ; turn++) {
    await pause(1);
    // Works may also arrive from the command line, so a quiet page looks now and then.
    const due = document.querySelector(".pending, #offline:not([hidden])") || turn % 10 === 0;
    if (due && !document.hidden) await refresh();
  }
}

if (document.querySelector("#live")) watch();
