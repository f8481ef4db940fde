// Uploads dropped or chosen files one by one, so that each has its own progress and fails alone.

import { UNREACHABLE, errorIn } from "./portal.js";

const AT_ONCE = 3;
const LARGE_BATCH = 10; // Files. The server offers none of more as a new edition.
const UNCHANGED = 204;
const REFRESH_MILLISECONDS = 400;
const form = document.getElementById("upload");
const progress = form.querySelector(".upload-progress");
const errors = form.querySelector(".upload-errors");
const waiting = [];
let running = 0;
let tally;
let refresh;

// What operating systems and office programs leave in folders.
const isClutter = (name) => /^(\.|~\$|(Thumbs\.db|desktop\.ini|__MACOSX)$)/i.test(name);

function enqueue(files) {
  if (!running) {
    tally = { files: 0, bytes: 0, sent: 0, added: 0, known: 0, refused: 0 };
    errors.replaceChildren();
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
      tally[(await send(file, details)) === UNCHANGED ? "known" : "added"] += 1;
      refreshList();
    } catch (error) {
      tally.refused += 1;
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
    request.onload = () => (request.status < 300 ? resolve(request.status) : reject(new Error(errorIn(request))));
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
  const { files, bytes, sent, added, known, refused } = tally;
  const outcomes = [[added, "uploaded"], [known, "already here"], [refused, "refused"]].filter(([count]) => count);
  progress.hidden = false;
  Object.assign(progress.querySelector("progress"), { max: bytes || 1, value: sent, hidden: !running });
  progress.querySelector("span").textContent = running
    ? `Uploading: ${added + known + refused} of ${files} done`
    : outcomes.map((outcome) => outcome.join(" ")).join(", ") || "There were no files in that.";
}

function showError(name, message) {
  const item = Object.assign(document.createElement("li"), { className: "notice bad" });
  item.append(Object.assign(document.createElement("strong"), { textContent: name }), `: ${message}`);
  errors.append(item);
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
