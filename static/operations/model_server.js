// A list of choices writes into a text field, which also takes what is not listed.
document.addEventListener("change", ({ target }) => {
  if (target.dataset.fills) document.getElementById(target.dataset.fills).value = target.value;
});
