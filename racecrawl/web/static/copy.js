// A button with data-copy copies the element of that id. Browsers give navigator.clipboard only to HTTPS pages.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    const source = document.getElementById(button.dataset.copy);
    const fill = (event) => {
      event.clipboardData.setData("text/plain", source.innerText);
      if ("rich" in button.dataset) event.clipboardData.setData("text/html", source.innerHTML);
      event.preventDefault();
    };
    getSelection().selectAllChildren(source); // Safari copies nothing without a selection
    document.addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (isCopied) getSelection().removeAllRanges();
    button.previousElementSibling.textContent = isCopied ? button.dataset.done : button.dataset.failed;
  });
}
