// A double click, or Enter pressed twice, sends a form once. The admin has this too.

const PATIENCE_MILLISECONDS = 20_000; // A download, or a request that was stopped, never leaves the page.
const underWay = new Set();
let leaving = false;

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const sent = `${event.submitter?.getAttribute("formaction") ?? form.getAttribute("action")} ${new URLSearchParams(new FormData(form, event.submitter))}`;
  if (underWay.has(sent)) return event.preventDefault();
  underWay.add(sent);
  setTimeout(() => underWay.delete(sent), PATIENCE_MILLISECONDS);
});

// htmx takes a request for finished while the browser is still fetching the page that it led to.
addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  if (!xhr.getResponseHeader("HX-Redirect") && !xhr.getResponseHeader("HX-Refresh")) return;
  leaving = true;
  setTimeout(() => (leaving = false), PATIENCE_MILLISECONDS);
});
addEventListener("htmx:beforeRequest", (event) => leaving && event.preventDefault());

addEventListener("pageshow", () => {
  underWay.clear();
  leaving = false;
});
