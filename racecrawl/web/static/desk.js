// A form or button with data-confirm asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Only what differs is replaced, so that the focus and a click under way are kept.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const isAlike = old.cloneNode().isEqualNode(fresh.cloneNode()) && old.childNodes.length === fresh.childNodes.length;
  if (!isAlike) return old.replaceWith(fresh);
  const children = [...fresh.childNodes];
  [...old.childNodes].forEach((child, index) => patch(child, children[index]));
}

// The element #live follows the server for as long as it holds something unfinished.
async function keepFresh() {
  while (document.querySelector("#live [data-unfinished]")) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    if (document.hidden) continue;
    const response = await fetch(location.href).catch(() => null);
    if (!response || response.status >= 500) continue; // the server may be restarting
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
    if (!fresh) return location.reload();
    patch(document.getElementById("live"), fresh);
  }
}

keepFresh();
