// Opens the source of a citation or a passage beside the page, and steps through its neighbours.

import { on } from "./portal.js";

const pane = document.getElementById("source");
const stepper = pane.querySelector(".stepper");
const ownPath = location.pathname;
let opener = null;

function markOpenCitation(url) {
  for (const link of document.querySelectorAll("a[data-source]")) {
    if (link.getAttribute("href") === url) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
  }
}

function openSource(url) {
  htmx.ajax("GET", url, { source: pane, target: pane.querySelector(".opened"), swap: "innerHTML" });
}

// The list that the opener is in. For a marker in a sentence, that is its answer's citations.
function neighbours() {
  const list = opener?.closest(".citations") ?? opener?.closest(".answer")?.querySelector(".citations");
  const links = [...(list?.querySelectorAll(".citation") ?? [])];
  return { links, at: links.findIndex((link) => link.href === opener.href) };
}

function showPlaceInList(url) {
  const { links, at } = neighbours();
  stepper.hidden = links.length < 2 || links[at]?.getAttribute("href") !== url;
  stepper.querySelector("span").textContent = `Source ${at + 1} of ${links.length}`;
}

// While a source is open, the address bar has its address, which can be shared. Back closes it.
function sourceArrived() {
  const url = pane.querySelector(".viewer").dataset.url;
  history[location.pathname === ownPath ? "pushState" : "replaceState"](null, "", url);
  markOpenCitation(url);
  showPlaceInList(url);
  pane.hidden = false;
  if (!pane.contains(document.activeElement)) pane.focus({ preventScroll: true });
  opener?.scrollIntoView({ block: "nearest" });
}

on("click", "a[data-source]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  opener = link;
  openSource(link.getAttribute("href"));
});
on("click", "[data-step]", (button) => {
  const { links, at } = neighbours();
  opener = links.at((at + Number(button.dataset.step)) % links.length);
  openSource(opener.getAttribute("href"));
});
// A jump within the page must add no step to the history, or Back would no longer close the source.
on("click", "a[href^='#']", (link, event) => {
  event.preventDefault();
  Object.assign(document.querySelector(link.hash), { tabIndex: -1 }).focus();
});
on("htmx:afterSwap", "#source", sourceArrived);
on("click", "[data-close]", () => history.back());
on("keydown", "#source", (_, event) => event.key === "Escape" && !event.repeat && history.back());
addEventListener("popstate", () => {
  if (location.pathname !== ownPath) return openSource(location.pathname + location.search);
  if (pane.hidden) return;
  pane.hidden = true;
  markOpenCitation(null);
  opener?.focus();
});
