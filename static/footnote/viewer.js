// Brings the highlighted words into sight, and zooms.

import { on } from "./portal.js";

const ZOOMS = [1, 1.5, 2.25, 3];

function reveal(pane) {
  // A quote that is taller than the pane is shown from its start, so the first line is scrolled to last.
  const lines = pane.querySelectorAll(".highlight");
  lines[lines.length >> 1]?.scrollIntoView({ block: "center", inline: "nearest" });
  lines[0]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// Highlights stay hidden until there are words under them.
function noteLoading(image) {
  if (image.complete) image.parentElement.classList.add(image.naturalWidth ? "drawn" : "failed");
}

// The zoom is kept on the pane, so that it outlasts a turn of the page.
function prepare(pane) {
  const level = Number(pane.dataset.zoomLevel ?? 0);
  pane.style.setProperty("--zoom", ZOOMS[level]);
  for (const button of pane.querySelectorAll("[data-zoom]")) {
    button.setAttribute("aria-disabled", !ZOOMS[level + Number(button.dataset.zoom)]);
  }
  pane.querySelectorAll(".sheet img").forEach(noteLoading);
  reveal(pane);
}

on("click", "[data-zoom][aria-disabled=false]", (button) => {
  const pane = button.closest(".viewer-pane");
  pane.dataset.zoomLevel = Number(pane.dataset.zoomLevel ?? 0) + Number(button.dataset.zoom);
  prepare(pane);
});
on("htmx:afterSettle", ".viewer-pane", prepare);
for (const type of ["load", "error"]) on(type, ".sheet img", noteLoading, true);
document.querySelectorAll(".viewer-pane:has(.viewer)").forEach(prepare);
// Reloaded while beside a conversation, a source shows alone, and Back then changes only the address.
const ownPath = location.pathname;
if (document.querySelector(".viewer-pane.whole")) {
  addEventListener("popstate", () => location.pathname !== ownPath && location.reload());
}
