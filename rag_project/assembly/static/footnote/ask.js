// The ask page: sending a question, following its answer, and opening sources beside it.

import { on } from "./portal.js";

const pane = document.getElementById("source");
const ownPath = location.pathname;
let opener = null;

function follow(working) {
  const events = new EventSource(working.dataset.events);
  delete working.dataset.events;
  events.addEventListener("claim", ({ data }) => working.querySelector(".claims").insertAdjacentHTML("beforeend", data));
  events.addEventListener("answer", ({ data }) => {
    events.close();
    htmx.swap(working, data, { swapStyle: "outerHTML" });
  });
  // The browser reconnects by itself after a lost connection, but not after an error page.
  events.addEventListener("error", () => {
    if (events.readyState !== EventSource.CLOSED) return;
    working.querySelector(".working").textContent = "The connection was lost. Reload the page to see the answer.";
  });
}

function followNewTurns() {
  document.querySelectorAll("[data-events]").forEach(follow);
  document.querySelector(".turn:last-child")?.scrollIntoView();
}

function markOpenCitation(url) {
  for (const link of document.querySelectorAll("a[data-source]")) {
    if (link.getAttribute("href") === url) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
  }
}

function openSource(url) {
  htmx.ajax("GET", url, { source: pane, target: pane, swap: "innerHTML" });
}

// While a source is open, the address bar has its address, which can be shared. Back closes it.
function sourceArrived() {
  const url = pane.querySelector(".viewer").dataset.url;
  history[location.pathname === ownPath ? "pushState" : "replaceState"](null, "", url);
  markOpenCitation(url);
  if (!pane.hidden) return;
  pane.hidden = false;
  pane.focus({ preventScroll: true });
  opener?.scrollIntoView({ block: "nearest" });
}

function describeChoice(chooser) {
  const chosen = [...chooser.querySelectorAll("input")].filter((input) => (input.type === "date" ? input.value : input.checked));
  const label = chooser.querySelector("summary span");
  const names = chosen.map((input) => `${input.labels[0].textContent.trim()} ${input.type === "date" ? input.value : ""}`);
  label.textContent = chosen.length > 1 ? `${chosen.length} ${label.dataset.many}` : (names[0] ?? label.dataset.none);
  label.parentElement.classList.toggle("chosen", chosen.length > 0);
}

on("click", "a[data-source]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  opener = link;
  openSource(link.getAttribute("href"));
});
on("htmx:afterSwap", "#source", sourceArrived);
on("click", "[data-close]", () => history.back());
on("keydown", "#source", (_, event) => event.key === "Escape" && !event.repeat && history.back());
addEventListener("popstate", () => {
  if (location.pathname !== ownPath) return openSource(location.pathname + location.search);
  pane.hidden = true;
  markOpenCitation(null);
  opener?.focus();
});

on("keydown", ".composer textarea", (field, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  field.form.requestSubmit();
});
on("htmx:afterRequest", ".composer", (form, event) => event.detail.successful && (form.elements.question.value = ""));
document.addEventListener("htmx:afterSwap", (event) => event.target.id === "turns" && followNewTurns());

on("change", "[data-chooser]", describeChoice);
on("click", "[data-clear]", (button) => {
  const chooser = button.closest("[data-chooser]");
  for (const input of chooser.querySelectorAll("input")) input.type === "date" ? (input.value = "") : (input.checked = false);
  describeChoice(chooser);
});
// After Back, the browser restores the ticks later than this script runs.
addEventListener("pageshow", () => document.querySelectorAll("[data-chooser]").forEach(describeChoice));
followNewTurns();
