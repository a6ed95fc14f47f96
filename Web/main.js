import { takeBlocks } from "./data/blocks.js";
import { counting, describeParts } from "./data/parts.js";
import { beginPicture } from "./graphics/gpu.js";
import { furnishModel, openModel } from "./model/opening.js";
import { PlayerView } from "./player/playerView.js";
import { followDrops } from "./tools/furnisher.js";
import {
  causeOf, choice, choose, element, isNarrow, labelSliders, offer, onChoice,
} from "./ui/controls.js";
import { followGestures } from "./ui/gestures.js";
import { followSaving } from "./ui/saving.js";
import { followSheets, openSheet } from "./ui/sheets.js";

/** @typedef {import("./model/modelView.js").ModelView} ModelView */

/** After a stall, things move on by no more than this. */
const LONGEST_STEP_SECONDS = 0.25;

/**
 * Goes back to the still picture, and says why.
 * @param {string} text
 */
function giveUp(text) {
  element("reason").textContent = text;
  [element("still").hidden, element("app").hidden] = [false, true];
  document.body.setAttribute("aria-busy", "false");
}

/**
 * Returns a function that asks for a new picture. Pictures follow one another only while
 * something moves, so a still page costs nothing.
 * @param {(seconds: number) => boolean} draw Returns whether something still moves.
 */
function animator(draw) {
  let isAsked = false;
  let previous = 0;
  const ask = () => {
    if (isAsked) return;
    isAsked = true;
    previous = performance.now();
    document.body.setAttribute("aria-busy", "true");
    requestAnimationFrame(step);
  };
  const step = () => {
    const now = performance.now();
    isAsked = draw(Math.min((now - previous) / 1000, LONGEST_STEP_SECONDS));
    previous = now;
    if (isAsked) requestAnimationFrame(step);
    else document.body.setAttribute("aria-busy", "false");
  };
  return ask;
}

/**
 * Leaves alone what is already right, which a screen reader would read again.
 * @param {Element} target
 * @param {string} text
 */
function say(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Lays the page out for the view that is chosen, and returns whether that is the frame player. */
function layOut() {
  const { dataset } = document.body;
  const [view, tab] = [choice("view"), choice("view") === "frames" ? "player" : "model"];
  if (tab !== dataset.tab) openSheet(tab === "player" && !isNarrow() ? "menu" : "");
  Object.assign(dataset, { view, tab });
  return tab === "player";
}

/** @param {WebGL2RenderingContext} gl @param {HTMLElement} original */
async function openPage(gl, original) {
  const page = takeBlocks("page")[0].description;
  const frames = takeBlocks("frame");
  /** @type {() => void} */
  let redraw = () => {};
  const changed = () => redraw();
  followSheets();
  const model = await openModel(gl, page, frames.map((frame) => frame.description.pose), changed);
  const player = page.player ? new PlayerView(gl, frames, page.player, changed) : null;
  offer({ "has-frames": Boolean(player), "has-model": Boolean(model) });
  if (!model) offer({ "has-room": false, "has-plan": false });
  choose("view", model ? "orbit" : "frames");
  const counts =
    [model && describeParts(model.scene.parts), player && counting(frames.length, "frame")];
  element("counts").textContent = counts.filter(Boolean).join(" · ");
  element("note").textContent = page.note ?? "";
  layOut();
  [element("still").hidden, element("app").hidden] = [true, false];
  if (model) await furnishModel(model);
  if (model) followSaving(model, original);
  gl.enable(gl.DEPTH_TEST);
  redraw = animator((seconds) => {
    const shown = /** @type {ModelView | PlayerView} */ (layOut() ? player : model);
    const title = model?.design.state.title ?? page.title;
    for (const heading of document.querySelectorAll("head title, #title")) say(heading, title);
    say(element("summary"), model?.summary ?? counting(frames.length, "frame"));
    if (shown === player) beginPicture(gl);
    if (shown === player && model) model.drawn = "";
    const isMoving = shown.draw(seconds);
    say(element("hint"), shown.hint);
    labelSliders();
    return isMoving;
  });
  const gestureTarget = () => (choice("view") === "frames" ? player?.camera : model);
  followGestures(element("stage"), /** @type {() => ModelView} */ (gestureTarget), changed);
  followDrops(model?.furnisher);
  onChoice("view", layOut);
  for (const type of ["input", "change", "click", "keydown", "keyup", "focusout"]) {
    addEventListener(type, changed);
  }
  new ResizeObserver(changed).observe(element("stage"));
  changed();
}

function start() {
  const original = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));
  element("reason").textContent = "Opening…";
  const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
  const gl = canvas.getContext("webgl2");
  if (!gl) return giveUp("This page needs WebGL2, which this browser lacks or has turned off.");
  if (!("DecompressionStream" in window)) return giveUp("This browser is too old for this page.");
  canvas.addEventListener("webglcontextlost", () =>
    giveUp("The browser took back its graphics memory. Reload the page to go on."));
  openPage(gl, original).catch((error) => giveUp(`This page cannot be shown: ${causeOf(error)}`));
}

start();
