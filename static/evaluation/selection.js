// While text of a source is selected, offers to write a golden question about it.

// Offsets count code points, as the server does.
function lengthBefore(run, node, offset) {
  const before = new Range();
  before.setStart(run, 0);
  before.setEnd(node, offset);
  return [...before.toString()].length;
}

function selectedIn(run, range) {
  const [from, to] = [Number(run.dataset.from), Number(run.dataset.to)];
  const at = (node, offset) => Math.min(from + lengthBefore(run, node, offset), to);
  return [
    run.contains(range.startContainer) ? at(range.startContainer, range.startOffset) : from,
    run.contains(range.endContainer) ? at(range.endContainer, range.endOffset) : to,
  ];
}

function offer(link) {
  const selection = getSelection();
  const range = selection.isCollapsed ? null : selection.getRangeAt(0);
  const runs = range ? [...link.closest(".viewer").querySelectorAll("[data-from]")] : [];
  const spans = runs.filter((run) => range.intersectsNode(run)).map((run) => selectedIn(run, range));
  const offsets = spans.filter(([start, end]) => start < end).flat();
  link.hidden = !offsets.length;
  if (offsets.length) link.href = link.dataset.address.replace(/0-0$/, `${Math.min(...offsets)}-${Math.max(...offsets)}`);
}

document.addEventListener("selectionchange", () => document.querySelectorAll(".write-question").forEach(offer));
// Pressing the link would otherwise end the selection, and hide the link before it is clicked.
document.addEventListener("mousedown", (event) => event.target.closest?.(".write-question") && event.preventDefault());
