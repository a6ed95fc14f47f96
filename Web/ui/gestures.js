/**
 * Places are in CSS pixels from the top left corner of the surface.
 * @typedef {object} GestureTarget
 * @property {(x: number, y: number) => void} [press]
 * @property {(dx: number, dy: number, x: number, y: number) => void} drag
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number) => void} zoom Above one moves away.
 * @property {(x: number, y: number) => void} [tap]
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
  const placeOf = (/** @type {PointerEvent} */ event) => {
    const box = surface.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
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
    if (!before) return;
    const [x, y] = placeOf(event);
    const [dx, dy] = [x - before[0], y - before[1]];
    const other = [...pointers.values()].find((place) => place !== before);
    pointers.set(event.pointerId, [x, y]);
    travel += Math.hypot(dx, dy);
    if (travel < TAP_SLACK_PIXELS) return;
    if (other) pinch(target(), other, before, [x, y]);
    else if (event.shiftKey || event.buttons > 1) target().pan(dx, dy);
    else target().drag(dx, dy, x, y);
    changed();
  });
  surface.addEventListener("pointerup", (event) => {
    const [x, y] = placeOf(event);
    if (pointers.delete(event.pointerId) && travel < TAP_SLACK_PIXELS) target().tap?.(x, y);
    changed();
  });
  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    target().zoom(Math.exp(event.deltaY * (event.deltaMode === 0 ? 0.0015 : 0.04)));
    changed();
  }, { passive: false });
}

/**
 * One finger moves while the other stays.
 * @param {GestureTarget} target
 * @param {number[]} still
 * @param {number[]} from
 * @param {number[]} to
 */
function pinch(target, still, from, to) {
  const gap = (/** @type {number[]} */ [x, y]) => Math.hypot(x - still[0], y - still[1]) + 1;
  target.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
  target.zoom(gap(from) / gap(to));
}
