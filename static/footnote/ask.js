// The ask page: sending a question, and following its answer.

import { on } from "./portal.js";
import "./mentions.js";
import "./preview.js";

function follow(working) {
  const events = new EventSource(working.dataset.events);
  delete working.dataset.events;
  events.addEventListener("claim", ({ data }) => working.querySelector(".claims").insertAdjacentHTML("beforeend", data));
  events.addEventListener("step", ({ data }) => {
    const [, position, text] = /(\d+) (.*)/.exec(data);
    const steps = working.querySelector(".steps");
    // They are all sent again after a lost connection.
    if (position >= steps.children.length) steps.append(Object.assign(document.createElement("li"), { textContent: text }));
  });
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

function describeChoice(chooser) {
  const chosen = [...chooser.querySelectorAll("input")].filter((input) => (input.type === "date" ? input.value : input.checked));
  const label = chooser.querySelector("summary span");
  const names = chosen.map((input) => `${input.labels[0].textContent.trim()} ${input.type === "date" ? input.value : ""}`);
  label.textContent = chosen.length > 1 ? `${chosen.length} ${label.dataset.many}` : (names[0] ?? label.dataset.none);
  label.parentElement.classList.toggle("chosen", chosen.length > 0);
}

on("keydown", ".composer textarea", (field, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.defaultPrevented) return;
  event.preventDefault();
  field.form.requestSubmit();
});
on("htmx:afterRequest", ".composer", (form, event) => {
  if (event.target === form && event.detail.successful) form.elements.question.value = "";
});
on("click", "[data-suggestion]", (button) => {
  const form = document.querySelector(".composer");
  form.elements.question.value = button.textContent;
  form.requestSubmit();
});
on("toggle", "[data-rename]", (menu) => menu.open && menu.querySelector("input[name=title]").select(), true);
document.addEventListener("htmx:afterSwap", (event) => {
  if (event.target.id !== "turns") return;
  followNewTurns();
  document.querySelector(".composer textarea").focus(); // The button that was pressed is disabled or gone.
});

on("change", "[data-chooser]", describeChoice);
on("click", "[data-clear]", (button) => {
  const chooser = button.closest("[data-chooser]");
  for (const input of chooser.querySelectorAll("input")) input.type === "date" ? (input.value = "") : (input.checked = false);
  describeChoice(chooser);
});
// After Back, the browser restores the ticks later than this script runs.
addEventListener("pageshow", () => document.querySelectorAll("[data-chooser]").forEach(describeChoice));
followNewTurns();
