// Shows the settings that the chosen kind of source has, and any that hold an error.
document.addEventListener("DOMContentLoaded", () => {
  const kind = document.getElementById("id_kind");
  if (!kind) return;
  const show = () => {
    for (const group of document.querySelectorAll("fieldset[class*='for-']")) {
      group.hidden = !group.classList.contains(`for-${kind.value}`) && !group.querySelector(".errorlist");
    }
  };
  kind.addEventListener("change", show);
  show();
});

// Says who can read the chosen collection.
document.addEventListener("DOMContentLoaded", () => {
  const collection = document.getElementById("id_collection");
  if (!collection) return;
  const readers = document.getElementById("id_collection_helptext").appendChild(document.createElement("div"));
  const show = () => (readers.textContent = collection.selectedOptions[0]?.dataset.readers ?? "");
  collection.addEventListener("change", show);
  show();
});
