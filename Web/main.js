import { takeBlocks } from "./data/blocks.js";
import { counting, describeParts, unpackParts } from "./data/parts.js";
import { beginPicture } from "./graphics/gpu.js";
import { ModelView } from "./model/modelView.js";
import { PlayerView } from "./player/playerView.js";
import { causeOf, choice, choose, element, labelSliders } from "./ui/controls.js";
import { followFiles } from "./ui/files.js";
import { followGestures } from "./ui/gestures.js";

/** After a stall, things move on by no more than this. */
const LONGEST_STEP_SECONDS = 0.25;

/**
 * Covers the page with a sentence.
 * @param {string} text
 */
function giveUp(text) {
  Object.assign(element("cover"), { textContent: text, hidden: false });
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

/** @param {WebGL2RenderingContext} gl @param {number[][]} poses @param {() => void} changed */
async function openModel(gl, poses, changed) {
  /** @type {import("./data/parts.js").ModelBlock[]} */
  const [block] = takeBlocks("scene");
  if (!block) return null;
  const { layout } = block.description;
  const cells = layout.cutaway?.cells;
  const cutCells = cells ? await block.table(cells, Uint32Array) : new Uint32Array(1);
  const parts = await unpackParts(block);
  const view = new ModelView(gl, { parts, layout, cutCells, poses }, changed);
  for (const piece of takeBlocks("furniture")) {
    view.place(piece.description.name, await unpackParts(piece));
  }
  return view;
}

function offerPlan() {
  const [block] = takeBlocks("plan");
  if (!block) return;
  element("plan").setAttribute("src", `data:image/svg+xml;base64,${block.base64}`);
  element("plan-switch").hidden = false;
  // The plan covers the model, so choosing a view or the ruler puts it away.
  const putAway = () => Object.assign(element("shows-plan"), { checked: false });
  for (const control of document.querySelectorAll("[name=view], #measures")) {
    control.addEventListener("click", putAway);
  }
}

/** @param {{ title: string, note?: string }} page @param {string[]} facts */
function introduce({ title, note }, facts) {
  document.title = `${title} · Scanloom`;
  element("title").textContent = title;
  element("summary").textContent = [note && "Thinned", ...facts].filter(Boolean).join(" · ");
  Object.assign(element("note"), { textContent: note ?? "", hidden: !note });
  element("cover").hidden = true;
}

/** @param {WebGL2RenderingContext} gl */
async function openPage(gl) {
  const page = takeBlocks("page")[0].description;
  const frames = takeBlocks("frame");
  /** @type {() => void} */
  let redraw = () => {};
  const changed = () => redraw();
  const model = await openModel(gl, frames.map((frame) => frame.description.pose), changed);
  const player = page.player ? new PlayerView(gl, frames, page.player, changed) : null;
  const shown = () =>
    /** @type {ModelView | PlayerView} */ (choice("tab") === "player" ? player : model);
  choose("tab", player ? "player" : "model");
  element("tabs").hidden = !(player && model);
  offerPlan();
  gl.enable(gl.DEPTH_TEST);
  redraw = animator((seconds) => {
    Object.assign(document.body.dataset, { tab: choice("tab"), view: choice("view") });
    labelSliders();
    beginPicture(gl);
    const isMoving = shown().draw(seconds);
    element("hint").textContent = shown().hint;
    return isMoving;
  });
  const gestureTarget = () => (player && shown() === player ? player.camera : shown());
  followGestures(element("stage"), /** @type {() => ModelView} */ (gestureTarget), changed);
  followFiles(model, page.title, changed);
  for (const type of ["input", "click"]) addEventListener(type, changed);
  new ResizeObserver(changed).observe(element("canvas"));
  introduce(page,
    [player ? counting(frames.length, "frame") : "", model ? describeParts(model.parts) : ""]);
  changed();
}

function start() {
  const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
  const gl = canvas.getContext("webgl2");
  if (!gl) return giveUp("This page needs WebGL2, which this browser lacks or has turned off.");
  if (!("DecompressionStream" in window)) return giveUp("This browser is too old for this page.");
  canvas.addEventListener("webglcontextlost", () =>
    giveUp("The browser took back its graphics memory. Reload the page to go on."));
  openPage(gl).catch((error) => giveUp(`This page cannot be shown: ${causeOf(error)}`));
}

start();
