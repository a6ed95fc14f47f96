import { midpoint } from "../graphics/math.js";

/** @typedef {Record<string, string | number>} Attributes */

export const INKS = {
  text: "#23262b", faint: "#6a6e75", accent: "#1f63d6", alarm: "#d8382b", ruler: "#ffc233",
};
/** A letter's width, as a share of its height. */
const LETTER_WIDTH = 0.57;
const TAG_SIZE = 12.5;

/** Draws points of the scene into an SVG element, as a shot sees them. */
export class Pen {
  /**
   * Empties the element.
   * @param {Element} target
   * @param {import("../graphics/camera.js").Shot} shot
   */
  constructor(target, shot) {
    this.target = target;
    this.shot = shot;
    /**
     * The left, top, right and bottom of each label so far.
     * @type {number[][]}
     */
    this.taken = [];
    target.replaceChildren();
  }

  /** @param {string} tag @param {Attributes} attributes */
  add(tag, attributes, text = "") {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) {
      node.setAttribute(name, typeof value === "number" ? String(+value.toFixed(2)) : value);
    }
    node.textContent = text;
    this.target.append(node);
  }

  /**
   * Closed outlines, or lines of two points, as one path.
   * @param {number[][][]} outlines
   * @param {Attributes} style
   */
  shapes(outlines, style) {
    const d = outlines.map((outline) => this.shot.projectShape(outline))
      .filter((corners) => corners.length > 1)
      .map((corners) => `M${corners.map((corner) => corner.map((v) => v.toFixed(1))).join("L")}`
        + (corners.length > 2 ? "Z" : ""));
    if (d.length === 0) return;
    this.add("path", { d: d.join(""), fill: "none", "stroke-linejoin": "round", ...style });
  }

  /** @param {number[]} point @param {number} r @param {Attributes} style */
  dot(point, r, style) {
    const place = this.shot.project(point);
    if (place) this.add("circle", { cx: place[0], cy: place[1], r, ...style });
  }

  /**
   * Writes around a pixel, unless that would cover another label. Returns whether it did.
   * @param {string} text
   * @param {number[]} pixel
   * @param {number} size
   * @param {Attributes} style
   */
  write(text, [x, y], size, style, degrees = 0) {
    const [cos, sin] = [Math.cos, Math.sin].map((of) => Math.abs(of((degrees * Math.PI) / 180)));
    const width = textWidth(text, size);
    const [wide, high] = [(width * cos + size * sin) / 2, (width * sin + size * cos) / 2];
    if (this.taken.some(([left, top, right, bottom]) =>
      x + wide > left && x - wide < right && y + high > top && y - high < bottom)) return false;
    this.taken.push([x - wide, y - high, x + wide, y + high]);
    const transform = `rotate(${degrees.toFixed(1)} ${x.toFixed(1)} ${y.toFixed(1)})`;
    const setting = { x, y, dy: "0.35em", "font-size": size, "text-anchor": "middle", transform };
    this.add("text", { ...setting, ...style }, text);
    return true;
  }

  /**
   * Words on a coloured pill, moved down past any that are there already.
   * @param {string} text
   * @param {number[]} point
   * @param {string} fill
   * @param {string} ink
   */
  tag(text, point, fill, ink) {
    const pixel = this.shot.project(point);
    if (!pixel) return;
    const [width, x] = [textWidth(text, TAG_SIZE) + 14, pixel[0]];
    let y = pixel[1];
    const covers = (/** @type {number[]} */ [left, top, right, bottom]) =>
      x + width / 2 > left && x - width / 2 < right && y + 15 > top && y - 15 < bottom;
    while (this.taken.some(covers)) y += 4;
    this.add("rect", { x: x - width / 2, y: y - 11, width, height: 22, rx: 11, fill });
    this.write(text, [x, y], TAG_SIZE, { fill: ink, "font-weight": 600 });
  }

  /**
   * A tag halfway along a line, if the line is long enough to show beside it.
   * @param {string} text
   * @param {number[][]} line
   * @param {string} fill
   * @param {string} ink
   */
  tagLine(text, [from, to], fill, ink) {
    const [a, b] = [from, to].map((end) => this.shot.project(end));
    const isLong = a && b && Math.hypot(a[0] - b[0], a[1] - b[1]) > textWidth(text, TAG_SIZE) + 36;
    if (isLong) this.tag(text, midpoint(from, to), fill, ink);
  }
}

/** @param {string} text @param {number} size */
export function textWidth(text, size) {
  return text.length * size * LETTER_WIDTH;
}
