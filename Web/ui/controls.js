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
 * Whether a key press is meant for a field that is being typed in.
 * @param {KeyboardEvent} event
 */
export function isTyping({ target }) {
  return target instanceof HTMLInputElement && ["text", "number"].includes(target.type);
}

/**
 * Whether a key press belongs to the focused control, or to the browser.
 * @param {KeyboardEvent} event
 */
export function isForControl(event) {
  const is = (/** @type {string} */ selector) =>
    event.target instanceof Element && event.target.matches(selector);
  return event.ctrlKey || event.metaKey || event.altKey || isTyping(event) || is("select")
    || (event.key.startsWith("Arrow") && is("[type=range], [type=radio]"))
    || (["Enter", " "].includes(event.key) && is("button, input, summary"));
}

/** @param {string} id @param {() => void} action */
export function onClick(id, action) {
  element(id).addEventListener("click", action);
}

/**
 * Hides the controls of each class that does not apply.
 * @param {Record<string, boolean>} applies
 */
export function offer(applies) {
  for (const [name, isOffered] of Object.entries(applies)) {
    for (const control of elements(`.${name}`)) control.toggleAttribute("hidden", !isOffered);
  }
}

/**
 * Makes an element. Strings among its children stay text.
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {Map<string, string>} */
const listContents = new Map();

/**
 * Gives a list a child for each row, unless it has them already. The focus keeps its place.
 * @template Row
 * @param {string} id
 * @param {Row[]} rows Plain data.
 * @param {(row: Row, index: number) => Node} childFor
 */
export function fillList(id, rows, childFor) {
  if (listContents.get(id) === JSON.stringify(rows)) return;
  listContents.set(id, JSON.stringify(rows));
  const focused = elements(`#${id} button`).findIndex((at) => at === document.activeElement);
  element(id).replaceChildren(...rows.map(childFor));
  const buttons = elements(`#${id} button`);
  if (focused >= 0) (buttons[focused] ?? buttons.pop() ?? element("sheet")).focus();
}

/**
 * A button that shows one of the page's icons.
 * @param {string} icon
 * @param {string} label
 * @param {() => void} onclick
 */
export function iconButton(icon, label, onclick) {
  const picture = /** @type {Element} */ (elements("#close svg")[0].cloneNode(true));
  picture.children[0].setAttribute("href", `#i-${icon}`);
  const button = make("button", { title: label, onclick }, picture);
  button.setAttribute("aria-label", label);
  return button;
}

/**
 * Fills a group with a round button for each colour.
 * @param {string} id
 * @param {Record<string, string>} colors By name.
 * @param {(color: string) => void} choose
 */
export function offerSwatches(id, colors, choose) {
  element(id).append(...Object.entries(colors).map(([title, value]) => {
    const button = make("button", { title, value, onclick: () => choose(value) });
    button.setAttribute("aria-label", title);
    button.style.backgroundColor = value;
    return button;
  }));
}

/** @param {string} id @param {string | undefined} color */
export function markSwatch(id, color) {
  for (const button of elements(`#${id} button`)) {
    button.setAttribute("aria-pressed", String(button.getAttribute("value") === color));
  }
}

/**
 * Sets a field, unless it is being typed in.
 * @param {HTMLElement} field
 * @param {string} value
 */
export function refill(field, value) {
  if (field !== document.activeElement) Object.assign(field, { value });
}

export function mayMove() {
  return !matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** Whether the page is laid out for a phone. */
export function isNarrow() {
  return matchMedia("(max-width: 720px)").matches;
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
