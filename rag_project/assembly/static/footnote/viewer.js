// Brings the highlighted words into sight, and zooms.

import { on, toast } from "./portal.js";

function reveal(pane) {
  // A quote that is taller than the pane is shown from its start, so the first line is scrolled to last.
  const lines = pane.querySelectorAll(".highlight");
  lines[lines.length >> 1]?.scrollIntoView({ block: "center", inline: "nearest" });
  lines[0]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function prepare(pane) {
  pane.querySelector("[data-zoom]")?.setAttribute("aria-pressed", pane.classList.contains("zoomed"));
  reveal(pane);
}

on("click", "[data-zoom]", (button) => {
  const pane = button.closest(".source-pane");
  pane.classList.toggle("zoomed");
  prepare(pane);
});
on("htmx:afterSettle", ".source-pane", prepare);
document.addEventListener(
  "error",
  (event) => event.target.matches?.(".sheet img") && toast("This page could not be drawn. Reload to try again.", "error"),
  true,
);
document.querySelectorAll(".source-pane:has(.viewer)").forEach(prepare);
// Reloaded while beside a conversation, a source shows alone, and Back then changes only the address.
const ownPath = location.pathname;
if (document.querySelector(".source-pane.whole")) {
  addEventListener("popstate", () => location.pathname !== ownPath && location.reload());
}
