// The page's controls hold its settings; everything else reads them from here.

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function input(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/** @param {string} selector */
export function elements(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/**
 * The value that is picked in a group of radio buttons.
 * @param {string} name
 */
export function choice(name) {
  return /** @type {HTMLInputElement} */ (elements(`[name=${name}]:checked`)[0]).value;
}

/** @param {string} name @param {string | number} value */
export function choose(name, value) {
  const [radio] = elements(`[name=${name}][value="${value}"]`);
  /** @type {HTMLInputElement} */ (radio).checked = true;
}

/** @param {string} name @param {() => void} action */
export function onChoice(name, action) {
  for (const radio of elements(`[name=${name}]`)) radio.addEventListener("input", action);
}

/** Writes each slider's value beside it. */
export function labelSliders() {
  for (const label of elements(".slider")) {
    const { value, max, dataset } = /** @type {HTMLInputElement} */ (label.lastElementChild);
    const text = (value === max && dataset.max) || value + (dataset.unit ?? "");
    label.children[0].textContent = text;
  }
}

/**
 * Whether a key press belongs to the focused control.
 * @param {KeyboardEvent} event
 */
export function isForControl(event) {
  const type = event.target instanceof HTMLInputElement ? event.target.type : "";
  const isSliding = type === "range" && event.code.startsWith("Arrow");
  return event.ctrlKey || event.metaKey || event.altKey || type === "number" || isSliding;
}

export const isTouchScreen = matchMedia("(pointer: coarse)").matches;

let messageTimer = 0;

/**
 * Shows a sentence over the picture for a while.
 * @param {string} text
 */
export function tell(text) {
  const message = element("message");
  message.textContent = text;
  message.hidden = false;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (message.hidden = true), 9000);
}

/** @param {unknown} error */
export function causeOf(error) {
  return error instanceof Error ? error.message : String(error);
}
