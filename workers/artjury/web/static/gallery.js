// The gallery: adding, selecting, downloading, and remembering the view for a work's page.

import "./adding.js";
import "./downloads.js";
import "./selection.js";

addEventListener("pagehide", () => {
  const works = [...document.querySelectorAll("#works .card")].map((card) => card.getAttribute("href"));
  sessionStorage.view = JSON.stringify({ address: `/${location.search}`, works, top: scrollY });
});

if (sessionStorage.returning) scrollTo(0, JSON.parse(sessionStorage.view ?? "{}").top);
delete sessionStorage.returning;

addEventListener("click", ({ target }) => {
  if (target.id === "show-filters") target.ariaExpanded = document.body.classList.toggle("filtering");
});
