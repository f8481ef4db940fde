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
