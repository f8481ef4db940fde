// Lets an administrator pick a remote and walk to a folder, which becomes the source's location.
document.addEventListener("DOMContentLoaded", () => {
  const kind = document.getElementById("id_kind");
  const location = document.getElementById("id_location");
  if (!kind) return;
  const [browser, status, choices] = ["section", "p", "div"].map((tag) => document.createElement(tag));
  browser.className = "drive-browser";
  browser.ariaLabel = "Folders";
  status.role = "status";
  status.tabIndex = -1;
  browser.append(status, choices);
  location.closest(".form-row").append(browser);

  const button = ([name, place]) => {
    const element = Object.assign(document.createElement("button"), { type: "button", className: "button" });
    element.textContent = name;
    element.addEventListener("click", () => {
      location.value = place;
      status.focus();
      show();
    });
    return element;
  };
  const above = (place) => (place.endsWith(":") ? "" : place.replace(/^([^:]*:)(?:(.*)\/)?.*$/, "$1$2"));

  async function show() {
    browser.hidden = kind.value !== "rclone";
    if (browser.hidden) return;
    const place = location.value;
    status.textContent = "Looking…";
    choices.replaceChildren();
    const { folders = [], message } = await fetch(`${location.dataset.folders}?location=${encodeURIComponent(place)}`)
      .then((response) => response.json())
      .catch(() => ({ message: "The folders could not be loaded. Reload the page." }));
    if (place !== location.value) return;
    const hint = place ? `The source takes all that is in ${place}` : "Choose a drive.";
    status.textContent = message ?? (place || folders.length ? hint : "The operator has not set up any remote yet.");
    choices.replaceChildren(...[...(place ? [["↑ Up", above(place)]] : []), ...folders].map(button));
  }
  kind.addEventListener("change", show);
  location.addEventListener("change", show);
  show();
});
