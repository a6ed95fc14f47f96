// One sheet of controls is open at a time, and it decides what a tap on the scan does.
import { element, elements, isTyping, onClick } from "./controls.js";

/** The open sheet's name; empty if there is none. */
export function sheetName() {
  return document.body.dataset.sheet ?? "";
}

/** Whether the keyboard was used last, and not a pointer. */
export function usesKeys() {
  return document.body.classList.contains("uses-keys");
}

/** @param {string} name Empty closes it. */
export function openSheet(name) {
  if (document.body.dataset.sheet === name) return;
  // A field in it takes what was typed as it loses the focus.
  if (element("sheet").contains(document.activeElement)) element("stage").focus();
  document.body.dataset.sheet = name;
  element("sheet").hidden = !name;
  element("sheet").scrollTop = 0;
  for (const section of elements("section")) section.hidden = section.dataset.sheet !== name;
  for (const button of elements("[data-opens]")) {
    button.setAttribute("aria-expanded", String(button.dataset.opens === name));
  }
}

export function followSheets() {
  openSheet("");
  for (const button of elements("[data-opens]")) {
    const name = button.dataset.opens ?? "";
    button.addEventListener("click", () => {
      openSheet(sheetName() === name ? "" : name);
      if (sheetName()) element(name === "measure" ? "stage" : "sheet").focus();
    });
  }
  onClick("close", () => openSheet(""));
  // After a click on a view, the arrow keys should move in it, and not on to the next.
  element("views").addEventListener("pointerup", () => setTimeout(() => element("stage").focus()));
  addEventListener("keydown", (event) => {
    if (!isTyping(event) || event.key === "Tab") document.body.classList.add("uses-keys");
  }, true);
  addEventListener("pointerdown", () => document.body.classList.remove("uses-keys"), true);
}
