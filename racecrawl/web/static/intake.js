// Files that are dropped on the page, or pasted from the clipboard, join those that were chosen.
const form = document.getElementById("intake");

if (form) {
  const input = form.elements.files;
  // The form below takes pictures of its own.
  const isOurs = (event, data) => data?.types.includes("Files") && !event.target.closest?.("#contest");

  function check() {
    const files = [...input.files];
    const isTooMuch = files.length > input.dataset.count || files.reduce((sum, file) => sum + file.size, 0) > input.dataset.total;
    input.setCustomValidity(isTooMuch ? input.dataset.limits : "");
    input.reportValidity();
  }

  function take(event, data) {
    event.preventDefault();
    const all = new DataTransfer();
    for (const file of [...input.files, ...data.files]) all.items.add(file);
    input.files = all.files;
    check();
  }

  input.addEventListener("change", check);
  document.addEventListener("dragover", (event) => {
    if (!isOurs(event, event.dataTransfer)) return;
    event.preventDefault();
    form.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    form.classList.remove("dropping");
    if (isOurs(event, event.dataTransfer)) take(event, event.dataTransfer);
  });
  // Word puts a picture of the copied text beside the text itself.
  document.addEventListener("paste", (event) => {
    const data = event.clipboardData;
    const text = data.getData("text/plain").trim();
    const isNames = [...data.files].some((file) => text.includes(file.name));
    if (isOurs(event, data) && (!text || isNames)) take(event, data);
  });
}
