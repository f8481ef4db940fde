// What every page has: messages, menus, copying, and the report of a failed request.

const SUCCESS_MILLISECONDS = 4000;
const removeLater = (message) => setTimeout(() => message.remove(), SUCCESS_MILLISECONDS * (message.matches(".success") ? 1 : 3));
export const UNREACHABLE = "The server cannot be reached. Check your connection, and try again.";

export function toast(text, kind = "success") {
  const toasts = document.getElementById("toasts");
  const message = Object.assign(document.createElement("p"), { className: `toast ${kind}`, textContent: text });
  toasts.replaceChildren(message);
  removeLater(message);
}

// The server marks its explanation. A proxy's own error page has none.
export function errorIn(request) {
  if (request.getResponseHeader("Content-Type") === "application/json") return JSON.parse(request.responseText).message;
  const page = new DOMParser().parseFromString(request.responseText, "text/html");
  return page.querySelector("[data-error]")?.textContent ?? `The server answered with error ${request.status}.`;
}

// An event that does not bubble has to be captured.
export function on(type, selector, handle, capture = false) {
  const listener = (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  };
  document.addEventListener(type, listener, capture);
}

async function copy(text) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Browsers keep the clipboard API from pages that are served over plain HTTP.
    const field = Object.assign(document.createElement("textarea"), { value: text, className: "unseen" });
    document.getElementById("toasts").append(field);
    field.select();
    document.execCommand("copy");
  }
  toast("Copied.");
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(except);
}

on("click", "[data-copy]", (button) => copy(button.dataset.copy));
on("click", "[data-copy-link]", (button) => copy(new URL(button.dataset.copyLink, location).href));
on("click", ".toast", (message) => message.remove());
on("click", "[data-add-row]", (button) => {
  const row = button.previousElementSibling.cloneNode(true);
  for (const input of row.querySelectorAll("input, textarea")) input.value = "";
  button.before(row);
  row.querySelector("input").focus();
});
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keyup", (event) => event.key === "Tab" && closeMenus(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.target.closest?.(".menu[open]")?.querySelector("summary").focus();
  closeMenus(null);
});
document.addEventListener("htmx:responseError", (event) => toast(errorIn(event.detail.xhr), "error"));
document.addEventListener("htmx:sendError", () => toast(UNREACHABLE, "error"));
document.querySelectorAll(".toast").forEach(removeLater);
