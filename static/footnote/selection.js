// Ticking documents in a list, which is loaded anew while files are read.

import { on } from "./portal.js";

const ticks = () => [...document.querySelectorAll("[form=selection]")];

function describe() {
  const [page, all] = ["select-page", "select-all"].map((id) => document.getElementById(id));
  if (!page) return;
  const count = ticks().filter((tick) => tick.checked).length;
  page.checked = count === ticks().length;
  page.indeterminate = count > 0 && !page.checked;
  if (all && !page.checked) all.checked = false;
  document.querySelector(".selected-count").textContent = all?.checked ? "All selected" : `${count} selected`;
}

on("change", "#documents input", (changed) => {
  if (changed.id === "select-page" || changed.id === "select-all") {
    for (const tick of ticks()) tick.checked = changed.checked;
  }
  describe();
});
document.addEventListener("htmx:afterSwap", describe);
addEventListener("pageshow", describe);
