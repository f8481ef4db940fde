// Uploads dropped or chosen files one by one, so that each has its own progress and fails alone.

import { UNREACHABLE, errorIn } from "./portal.js";

const AT_ONCE = 3;
const LARGE_BATCH = 10; // Files. The server offers none of more as a new edition.
const REFRESH_MILLISECONDS = 400;
const form = document.getElementById("upload");
const progress = form.querySelector(".upload-progress");
const notes = form.querySelector(".upload-notes");
const waiting = [];
let running = 0;
let tally;
let refresh;

// What operating systems and office programs leave in folders.
const isClutter = (name) => /^(\.|~\$|(Thumbs\.db|desktop\.ini|__MACOSX)$)/i.test(name);

function enqueue(files) {
  if (!running) {
    tally = { files: 0, bytes: 0, sent: 0, outcomes: { uploaded: 0, "already here": 0, "back from the trash": 0, refused: 0 } };
    notes.replaceChildren();
  }
  const details = [...new FormData(form)];
  if (files.length > LARGE_BATCH) details.push(["batch", "large"]);
  for (const file of files) {
    waiting.push({ file, details });
    tally.files += 1;
    tally.bytes += file.size;
  }
  while (running < AT_ONCE && waiting.length) work();
  report();
}

async function work() {
  running += 1;
  while (waiting.length) {
    const { file, details } = waiting.shift();
    try {
      const result = await send(file, details);
      tally.outcomes[result.outcome] += 1;
      if (result.outcome !== "uploaded") showKnown(file.name, result);
      refreshList();
    } catch (error) {
      tally.outcomes.refused += 1;
      showError(file.name, error.message);
    }
    report();
  }
  running -= 1;
  report();
}

function send(file, details) {
  return new Promise((resolve, reject) => {
    if (file.size > Number(form.dataset.maxBytes)) throw new Error(form.dataset.tooLarge);
    const body = new FormData();
    for (const [name, value] of [...details, ["file", file]]) body.append(name, value);
    const request = new XMLHttpRequest();
    let counted = 0;
    request.upload.onprogress = ({ loaded }) => {
      tally.sent += loaded - counted;
      counted = loaded;
      report();
    };
    request.onload = () => (request.status < 300 ? resolve(JSON.parse(request.responseText)) : reject(new Error(errorIn(request))));
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.open("POST", form.action);
    request.setRequestHeader("HX-Request", "true");
    request.send(body);
  });
}

function refreshList() {
  refresh ??= setTimeout(() => {
    refresh = undefined;
    // The list ignores a trigger while it is being replaced, and the last one must not be lost.
    if (document.querySelector("#documents:is(.htmx-request, .htmx-settling)")) refreshList();
    else htmx.trigger(document.body, "uploaded");
  }, REFRESH_MILLISECONDS);
}

function report() {
  const { files, bytes, sent } = tally;
  const outcomes = Object.entries(tally.outcomes).filter(([, count]) => count);
  progress.hidden = false;
  Object.assign(progress.querySelector("progress"), { max: bytes || 1, value: sent, hidden: !running });
  progress.querySelector("span").textContent = running
    ? `Uploading: ${outcomes.reduce((done, [, count]) => done + count, 0)} of ${files} done`
    : outcomes.map(([outcome, count]) => `${count} ${outcome}`).join(", ") || "There were no files in that.";
}

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function note(name, className, ...words) {
  const item = element("li", { className });
  item.append(element("strong", { textContent: name }), ": ", ...words);
  return item;
}

// Errors come first, since a folder that is dropped again can name hundreds of known files.
function showError(name, message) {
  notes.insertBefore(note(name, "notice bad", message), notes.querySelector("li:not(.bad)"));
}

function showKnown(name, known) {
  notes.append(note(name, "notice", `${known.outcome} as `, element("a", { href: known.url, textContent: known.name })));
}

async function* filesIn(entry) {
  if (entry.isFile) return yield await new Promise((...settle) => entry.file(...settle));
  const reader = entry.createReader();
  // A folder is listed in batches, until an empty one.
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const child of batch) if (!isClutter(child.name)) yield* filesIn(child);
  }
}

async function dropped(transfer) {
  // The items can be read only until this function first waits.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const files = [];
  const unreadable = [];
  for (const one of items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile())) {
    try {
      if (one instanceof File) files.push(one);
      else for await (const file of filesIn(one)) files.push(file);
    } catch {
      unreadable.push(one.name);
    }
  }
  enqueue(files);
  for (const name of unreadable) showError(name, "The browser could not read all of this. Choose it with the buttons above.");
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

// The whole page takes a drop, since a near miss would make the browser open the file instead.
document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  form.classList.add("dragging");
});
document.addEventListener("dragleave", (event) => event.relatedTarget || form.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  form.classList.remove("dragging");
  dropped(event.dataTransfer);
});
form.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  enqueue([...target.files].filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isClutter)));
  target.value = "";
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => running && event.preventDefault());
