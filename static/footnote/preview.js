// Shows a citation's quote while its marker has the pointer or the focus.

import { on } from "./portal.js";

const MARGIN = 8; // Pixels.
const LINGER_MILLISECONDS = 150; // Lets the pointer cross from the marker to the preview.
const preview = document.getElementById("preview");
let marker, leaving;

function place() {
  const [from, own] = [marker.getBoundingClientRect(), preview.getBoundingClientRect()];
  const left = Math.min(from.left + (from.width - own.width) / 2, innerWidth - own.width - MARGIN);
  const fitsBelow = from.bottom + own.height + 2 * MARGIN < innerHeight;
  preview.style.left = `${Math.max(left, MARGIN)}px`;
  preview.style.top = `${fitsBelow ? from.bottom + MARGIN : from.top - own.height - MARGIN}px`;
}

function show(link) {
  hide();
  marker = link;
  for (const part of preview.querySelectorAll("[data-shows]")) part.textContent = link.dataset[part.dataset.shows];
  marker.setAttribute("aria-describedby", preview.id);
  preview.hidden = false;
  place();
}

function hide() {
  clearTimeout(leaving);
  marker?.removeAttribute("aria-describedby");
  preview.hidden = true;
}

on("pointerover", "a.marker", (link, event) => event.pointerType !== "touch" && show(link));
on("pointerover", "#preview", () => clearTimeout(leaving));
on("pointerout", "a.marker, #preview", () => (leaving = setTimeout(hide, LINGER_MILLISECONDS)));
on("focusin", "a.marker:focus-visible", show);
on("focusout", "a.marker", hide);
on("click", "a.marker", hide);
document.addEventListener("keydown", (event) => event.key === "Escape" && hide());
document.addEventListener("scroll", () => preview.hidden || place(), true);
