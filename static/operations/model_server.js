const field = (id) => document.getElementById(id);

document.addEventListener("input", ({ target }) => {
  // A list of choices writes into a text field, which also takes what is not listed.
  if (target.dataset.fills) field(target.dataset.fills).value = target.value;
  if (target.id === "id_address") field("known-server").value = "";
  // Trust was given to the server that is being replaced.
  const isAnotherServer = ["id_address", "known-server"].includes(target.id);
  if (isAnotherServer && !field("id_trusted").disabled) field("id_trusted").checked = false;
});
