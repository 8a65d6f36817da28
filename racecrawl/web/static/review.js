"use strict";

// Every page works without this file. A key presses the control that has it as its data-key.
(() => {
  const one = (selector, within = document) => within?.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const entries = all(".entry");
  const boxes = all("[name=chosen]");
  const form = one("#contest");
  let current = null;
  let isSending = false;
  let isUnsaved = form?.hasAttribute("data-unsaved");

  for (const each of all(".keyed")) each.hidden = false;
  one("[data-opens]")?.addEventListener("click", () => one("#keys").showModal());

  function moveTo(place) {
    current?.classList.remove("current");
    current = entries[Math.max(0, Math.min(place, entries.length - 1))];
    current.classList.add("current");
    current.focus({ preventScroll: true });
    current.scrollIntoView({ block: "nearest" });
  }

  function countChosen() {
    const count = boxes.filter((box) => box.checked).length;
    one("#chosen-count").value = count;
    one("#choose-all").checked = count === boxes.length;
    one("#choose-all").indeterminate = count > 0 && count < boxes.length;
    for (const button of all(".bulk [name=do]")) button.disabled = count < (button.value === "merge" ? 2 : 1);
  }

  if (boxes.length) {
    one(".rows").addEventListener("change", ({ target }) => {
      if (target.id === "choose-all") for (const box of boxes) box.checked = target.checked;
      countChosen();
    });
    countChosen();
  }

  // After a step the list loads again, and the editor carries on from the same place.
  const placeKey = `place ${location.pathname}${location.search}`;
  const place = JSON.parse(sessionStorage.getItem(placeKey));
  sessionStorage.removeItem(placeKey);
  if (place && entries.length && !one(".notice.warn, .notice.bad")) {
    scrollTo(0, place.scrolled);
    if (place.row >= 0) moveTo(place.row);
  }

  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.method !== "post") return;
    if (isSending) return event.preventDefault();
    if (event.target === form) isUnsaved = false;
    isSending = !isUnsaved; // otherwise the editor may yet choose to stay
    if (entries.length) sessionStorage.setItem(placeKey, JSON.stringify({ row: entries.indexOf(current), scrolled: scrollY }));
  });
  addEventListener("pageshow", () => (isSending = false));
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

  function controlFor(key) {
    const selector = `[data-key="${CSS.escape(key)}"]:not(:disabled)`;
    return all(selector).find((each) => !each.closest(".entry")) ?? one(selector, current);
  }

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    // Safari ends a composition before its last keydown, which only the code 229 gives away.
    if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey || event.altKey) return;
    if (one("dialog[open]")) return;
    if (target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) {
      if (key === "Escape") target.blur();
      if (key === "Enter" && target.hasAttribute("data-one-line")) {
        event.preventDefault();
        one("button[value=save]")?.click();
      }
      return;
    }
    if (entries.length && (key === "j" || key === "k")) return moveTo(entries.indexOf(current) + (key === "j" ? 1 : -1));
    if (key === "?" && !controlFor(key)) return one("#keys").showModal();
    const control = controlFor(key === "Enter" && target === current ? "e" : key);
    if (!control || event.repeat) return; // a key held down must not publish one contest after another
    event.preventDefault();
    if (control.matches("textarea, [type=search]")) control.focus();
    else control.click();
  });

  // Keys act on the row that has the focus.
  document.addEventListener("focusin", ({ target }) => {
    const entry = target.closest(".entry");
    if (!entry || entry === current) return;
    current?.classList.remove("current");
    (current = entry).classList.add("current");
  });

  if (!form) return;
  form.addEventListener("input", () => (isUnsaved = true));
  one("[aria-invalid]")?.focus();

  for (const button of all("[data-date]")) {
    button.addEventListener("click", () => {
      const day = form.elements[button.dataset.for];
      day.value = button.dataset.date;
      form.elements[`${button.dataset.for}_time`].value = button.dataset.time;
      day.scrollIntoView({ block: "nearest" });
      isUnsaved = true;
    });
  }

  // The schedule always ends with a blank row.
  const blank = one("[data-blank]").cloneNode(true);
  form.addEventListener("input", ({ target }) => {
    const row = target.closest("[data-blank]");
    if (!row) return;
    const next = blank.cloneNode(true);
    let number = 1;
    while (document.getElementById(`row.new-${number}`)) number++;
    next.id = `row.new-${number}`;
    for (const each of next.querySelectorAll("[name]")) {
      each.name = each.name.replace(blank.id, next.id);
      each.id = `field-${each.name}`;
    }
    row.removeAttribute("data-blank");
    row.after(next);
  });

  form.elements.pictures.addEventListener("change", ({ target }) => {
    const sizes = [...target.files].map((file) => file.size);
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const isTooLarge = total > target.dataset.total || sizes.some((size) => size > target.dataset.each);
    target.setCustomValidity(isTooLarge ? target.dataset.limits : "");
    target.reportValidity();
  });

  // Only the pane scrolls. Pictures above the sentence push it down as they load, until the editor takes over.
  const pane = one(".originals");
  const sentence = one("#deadline-sentence");
  if (pane && sentence) {
    const reveal = () => {
      const box = pane.getBoundingClientRect();
      const visible = Math.max(150, Math.min(box.height, innerHeight - box.top));
      pane.scrollTop += sentence.getBoundingClientRect().top - box.top - visible / 2.5;
    };
    reveal();
    pane.addEventListener("load", reveal, true);
    for (const name of ["wheel", "pointerdown", "keydown"]) {
      pane.addEventListener(name, () => pane.removeEventListener("load", reveal, true), { passive: true });
    }
  }
})();
