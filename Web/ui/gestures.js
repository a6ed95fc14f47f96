/**
 * Places are in CSS pixels from the top left corner of the surface.
 * @typedef {object} GestureTarget
 * @property {(x: number, y: number) => void} [press]
 * @property {(dx: number, dy: number, x: number, y: number) => void} drag
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number, offCenter: number[]) => void} zoom Above one moves away.
 * @property {(x: number, y: number) => void} [tap]
 * @property {() => void} [release] After any press.
 * @property {(x: number, y: number) => boolean} [hover] Returns whether that changes the picture.
 */

const TAP_SLACK_PIXELS = 6;

/**
 * Turns mouse, pen and touch input into gestures.
 * @param {HTMLElement} surface
 * @param {() => GestureTarget} target
 * @param {() => void} changed
 */
export function followGestures(surface, target, changed) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let travel = 0;
  surface.addEventListener("pointerdown", (event) => {
    const [x, y] = placeOf(event);
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [x, y]);
    travel = pointers.size > 1 || event.button !== 0 ? Infinity : 0;
    if (travel === 0) target().press?.(x, y);
    changed();
  });
  surface.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    const [x, y] = placeOf(event);
    if (!before && target().hover?.(x, y)) changed();
    if (!before) return;
    const [dx, dy] = [x - before[0], y - before[1]];
    const other = [...pointers.values()].find((place) => place !== before);
    pointers.set(event.pointerId, [x, y]);
    travel += Math.hypot(dx, dy);
    if (travel < TAP_SLACK_PIXELS) return;
    if (other) pinch(target(), other, before, [x, y], offCenter(surface, other));
    else if (event.shiftKey || event.buttons > 1) target().pan(dx, dy);
    else target().drag(dx, dy, x, y);
    changed();
  });
  surface.addEventListener("pointerup", (event) => {
    const [x, y] = placeOf(event);
    if (pointers.has(event.pointerId) && travel < TAP_SLACK_PIXELS) target().tap?.(x, y);
  });
  surface.addEventListener("lostpointercapture", (event) => {
    pointers.delete(event.pointerId);
    target().release?.();
    changed();
  });
  // Chromium takes a quick swipe for a fling even where nothing scrolls, and spends the next tap on
  // stopping it.
  surface.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const factor = Math.exp(event.deltaY * (event.deltaMode === 0 ? 0.0015 : 0.04));
    target().zoom(factor, offCenter(surface, placeOf(event)));
    changed();
  }, { passive: false });
}

/**
 * Where an event is on the element that listens to it.
 * @param {MouseEvent} event
 */
export function placeOf({ currentTarget, clientX, clientY }) {
  const { left, top } = /** @type {Element} */ (currentTarget).getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** @param {HTMLElement} surface @param {number[]} place */
function offCenter(surface, [x, y]) {
  return [x - surface.clientWidth / 2, y - surface.clientHeight / 2];
}

/**
 * One finger moves while the other stays.
 * @param {GestureTarget} target
 * @param {number[]} still
 * @param {number[]} from
 * @param {number[]} to
 * @param {number[]} stillOffCenter
 */
function pinch(target, still, from, to, stillOffCenter) {
  const gap = (/** @type {number[]} */ [x, y]) => Math.hypot(x - still[0], y - still[1]) + 1;
  target.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
  const middle = stillOffCenter.map((pixels, axis) => pixels + (to[axis] - still[axis]) / 2);
  target.zoom(gap(from) / gap(to), middle);
}
