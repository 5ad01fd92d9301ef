// Leads from a work's page back to the view that it was opened from, and to its neighbours there.

// In a tab of its own, only the referrer knows the view.
const from = new URL(document.referrer || "about:blank");
const opener = from.origin === location.origin && from.pathname === "/" && { address: `/${from.search}`, works: [location.pathname] };
const remembered = JSON.parse(sessionStorage.view ?? "null");
const view = remembered?.works.includes(location.pathname) ? remembered : opener;
const at = view ? view.works.indexOf(location.pathname) : -1;

if (at >= 0) {
  const returning = () => (sessionStorage.returning = "yes");
  Object.assign(document.querySelector("#back"), { href: view.address, onclick: returning });
  for (const [id, href] of [["#previous", view.works[at - 1]], ["#next", view.works[at + 1]]]) {
    if (href) Object.assign(document.querySelector(id), { href, hidden: false });
  }
  // While capturing, so that it comes before the form is read.
  addEventListener("submit", ({ target }) => target.matches(".ending") && (target.dataset.then = view.address), true);
  addEventListener("sent", ({ target }) => target.matches(".ending") && returning());
}
