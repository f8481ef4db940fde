// An @ in the question offers documents, and choosing one limits the question to it.

import { on } from "./portal.js";

const PAUSE_MILLISECONDS = 120;
const FIELD = ".composer textarea";
const MENTION = /(?<!\S)@(?!\s)([^@\n]{0,60})$/; // Not the @ of a mail address.
const list = document.getElementById("mentions");
let pause, loading;

const mentionIn = (field) => MENTION.exec(field.value.slice(0, field.selectionStart));
const active = () => list.querySelector("[aria-selected=true]");

function activate(field, option) {
  active()?.removeAttribute("aria-selected");
  option.setAttribute("aria-selected", "true");
  option.scrollIntoView({ block: "nearest" });
  field.setAttribute("aria-activedescendant", option.id);
}

function stopLoading() {
  clearTimeout(pause);
  loading?.abort();
}

function close(field) {
  stopLoading();
  list.hidden = true;
  field.removeAttribute("aria-activedescendant");
}

async function offer(field, words) {
  const collections = new FormData(field.form).getAll("collection").map((id) => ["collection", id]);
  const address = `${list.dataset.address}?${new URLSearchParams([["q", words], ...collections])}`;
  loading = new AbortController();
  try {
    const response = await fetch(address, { headers: { "HX-Request": "true" }, signal: loading.signal });
    list.innerHTML = response.ok ? await response.text() : "";
  } catch {
    return; // A later key took over, or the connection is lost, which asking will report.
  }
  if (!list.firstElementChild) return close(field);
  list.hidden = false;
  activate(field, list.firstElementChild);
}

function choose(field, option) {
  const mention = mentionIn(field);
  close(field);
  if (!mention) return;
  // The document becomes a filter. Its file name would only mislead the search.
  field.setRangeText("", mention.index, field.selectionStart, "end");
  const chip = option.querySelector("template").content;
  const chosen = new FormData(field.form).getAll("document");
  if (!chosen.includes(chip.querySelector("input").value)) field.form.querySelector(".mentioned").append(chip);
}

on("input", FIELD, (field) => {
  const mention = mentionIn(field);
  if (!mention) return close(field);
  stopLoading();
  pause = setTimeout(() => offer(field, mention[1]), PAUSE_MILLISECONDS);
});
on("keydown", FIELD, (field, event) => {
  if (list.hidden || event.isComposing) return;
  const actions = {
    ArrowDown: () => activate(field, active().nextElementSibling ?? list.firstElementChild),
    ArrowUp: () => activate(field, active().previousElementSibling ?? list.lastElementChild),
    Enter: () => choose(field, active()),
    Tab: () => choose(field, active()),
    Escape: () => close(field),
  };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
});
on("focusout", FIELD, close);
on("mousedown", "#mentions", (_, event) => event.preventDefault()); // The question keeps the focus.
on("click", "#mentions li", (option) => choose(document.querySelector(FIELD), option));
on("click", "[data-unmention]", (button) => {
  button.form.elements.question.focus();
  button.parentElement.remove();
});
