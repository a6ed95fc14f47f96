import { OrbitCamera } from "../graphics/camera.js";
import {
  causeOf, choice, choose, element, elements, input, isForControl, isTouchScreen, mayMove,
  onChoice, tell,
} from "../ui/controls.js";
import { FrameLoader } from "./frameLoader.js";
import { FrameRenderer } from "./frameRenderer.js";
import { depthSchedule, photographFor, pictureDown, playingTimes } from "./timeline.js";

/** @typedef {{ minConfidence: number, maxDepthMeters: number }} DepthLimits */

/** Plays a recording: each frame's cloud, beside its photograph, depth and confidence. */
export class PlayerView {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {import("../data/frames.js").FrameBlock[]} blocks
   * @param {DepthLimits} limits
   * @param {() => void} changed
   */
  constructor(gl, blocks, limits, changed) {
    this.frames = blocks.map((block) => block.description);
    this.times = playingTimes(this.frames);
    this.limits = limits;
    this.changed = changed;
    this.loader = new FrameLoader(blocks);
    const down = pictureDown(this.frames);
    const { width, height, lens } = this.frames[0];
    this.aspect = down[0] === 0 ? width / height : height / width;
    this.renderer = new FrameRenderer(gl, down);
    this.camera = new OrbitCamera(4, (1.4 * lens[0]) / Math.max(width * 0.85, height));
    this.isAimed = false;
    this.playedSeconds = 0;
    this.swayedSeconds = 0;
    /** The frame and settings last asked for, as text. */
    this.wanted = "";
    this.isLoading = false;
    this.offerControls();
    this.followControls();
  }

  offerControls() {
    input("plays").checked = mayMove() && this.frames.length > 1;
    input("sways").checked = mayMove();
    input("scrubber").max = String(this.frames.length - 1);
    choose("level", this.limits.minConfidence);
    element("panels").style.setProperty("--aspect", String(this.aspect));
    element("photograph").hidden = !this.frames.some((frame) => frame.photograph);
    element("confidence").hidden = !this.frames.some((frame) => frame.confidence);
  }

  followControls() {
    input("scrubber").addEventListener("input", () => this.seek(input("scrubber").valueAsNumber));
    input("mix").addEventListener("input", () => choose("filter", 2));
    onChoice("palette", () => (input("range").value = choice("palette") === "jet" ? "2.5" : "5"));
    for (const panel of elements("#panels button")) {
      panel.addEventListener("click", () =>
        panel.setAttribute("aria-pressed", String(panel.getAttribute("aria-pressed") !== "true")));
    }
    addEventListener("keydown", (event) => {
      if (document.body.dataset.tab !== "player" || isForControl(event)) return;
      const step = Number(event.code === "ArrowRight") - Number(event.code === "ArrowLeft");
      if (step !== 0) this.seek(input("scrubber").valueAsNumber + step);
      if (event.code === "Space") input("plays").click();
      this.changed();
    });
  }

  /**
   * Pauses at a frame.
   * @param {number} index
   */
  seek(index) {
    input("plays").checked = false;
    input("scrubber").value = String(index);
    this.playedSeconds = this.times[input("scrubber").valueAsNumber];
  }

  get hint() {
    return `Drag to turn · ${isTouchScreen ? "tap" : "click"} a picture to enlarge it`;
  }

  /**
   * Draws, and returns whether it is still moving.
   * @param {number} seconds Since the last time.
   */
  draw(seconds) {
    const [plays, sways] = [input("plays").checked, input("sways").checked];
    if (plays) this.advance(seconds);
    this.swayedSeconds = sways ? this.swayedSeconds + seconds : 0;
    this.request(input("scrubber").valueAsNumber);
    const settings = {
      colorFilter: Number(choice("filter")), mixFactor: input("mix").valueAsNumber,
      isGray: choice("palette") === "gray", rangeMeters: input("range").valueAsNumber,
      minLevel: Number(choice("level")), maxMeters: this.limits.maxDepthMeters,
    };
    const box = element("stage").getBoundingClientRect();
    const sway = [0.3 * Math.sin(this.swayedSeconds), 0.08 * Math.sin(0.7 * this.swayedSeconds)];
    if (box.width > 0) this.renderer.drawCloud(box, this.camera.shot(box, sway), settings);
    elements("#panels button").forEach((panel, index) => {
      const box = fittedInto(panel.getBoundingClientRect(), this.aspect);
      if (box.width > 0) this.renderer.drawPanel(box, index, settings);
    });
    return plays || sways || this.isLoading;
  }

  /** @param {number} seconds */
  advance(seconds) {
    const { times } = this;
    const loopSeconds = times[times.length - 1] * (1 + 1 / Math.max(times.length - 1, 1));
    this.playedSeconds = (this.playedSeconds + seconds) % loopSeconds || 0;
    input("scrubber").value = String(times.filter((time) => time <= this.playedSeconds).length - 1);
  }

  /**
   * Starts loading a frame, unless it is shown or another is on its way.
   * @param {number} index
   */
  request(index) {
    const { value, max } = input("rate");
    const [smooths, factor] = [input("smooths").checked, Number(choice("upsampling"))];
    const wanted = [index, value, smooths, factor].join();
    if (this.isLoading || wanted === this.wanted) return;
    this.wanted = wanted;
    this.isLoading = true;
    const schedule = depthSchedule(this.times, index, value === max ? Infinity : Number(value));
    this.load(index, schedule, smooths, factor)
      .catch((error) => tell(`This frame cannot be shown: ${causeOf(error)}`))
      .finally(() => (this.isLoading = false));
  }

  /**
   * @param {number} index
   * @param {number[]} schedule
   * @param {boolean} smooths
   * @param {number} factor
   */
  async load(index, schedule, smooths, factor) {
    const [depth, photograph] = await Promise.all([
      this.loader.depth(schedule, smooths),
      this.loader.photograph(photographFor(this.frames, index)),
    ]);
    this.renderer.load(depth, photograph, factor);
    photograph?.bitmap.close();
    if (!this.isAimed) this.aim(depth.meters);
    const { number, seconds } = this.frames[index];
    const elapsed = (seconds - this.frames[0].seconds).toFixed(1);
    element("clock").textContent = `Frame ${number} · ${elapsed} s`;
  }

  /**
   * Circles the middle of what the sensor sees.
   * @param {Float32Array} meters
   */
  aim(meters) {
    const readings = meters.filter((reading) => reading > 0).sort();
    const middle = readings[readings.length >> 1] ?? 1.5;
    Object.assign(this.camera, {
      target: [0, 0, -middle], distance: 1.15 * middle, azimuth: 0.12, elevation: 0.08,
    });
    this.isAimed = readings.length > 0;
  }
}

/**
 * The largest box of a shape that fits in another.
 * @param {DOMRect} box
 * @param {number} aspect
 */
function fittedInto(box, aspect) {
  const width = Math.min(box.width, box.height * aspect);
  const height = width / aspect;
  return new DOMRect(
    box.left + (box.width - width) / 2, box.top + (box.height - height) / 2, width, height);
}
