import { decodeBase64 } from "../data/blocks.js";
import { isAtHome } from "../design/design.js";
import { planPicture } from "../drawing/plan.js";
import { writeGlb } from "../files/glbWriter.js";
import { columnsOf, fromAxes, IDENTITY, multiply } from "../graphics/math.js";
import { levelsOf, scratchCanvas } from "../room/paint.js";
import { causeOf, element, input, make, onClick, tell } from "./controls.js";

/**
 * @typedef {import("../model/modelView.js").ModelView} ModelView
 *
 * What a saved page adds to the one that it was saved from.
 * @typedef {object} Session
 * @property {import("../design/design.js").DesignState} design
 * @property {import("../model/cameras.js").Outlook} outlook
 * @property {Record<string, string | boolean>} settings
 */

const STILL_PIXELS = 1200;
/** The controls that a saved page keeps. */
const SETTINGS = ["units", "coloring", "cuts", "wireframe", "point-size", "shows-path", "snaps"];

/**
 * @param {ModelView} view
 * @param {HTMLElement} original The page as it was before the script changed it.
 */
export function followSaving(view, original) {
  /** @param {string} ending @param {() => Blob | Promise<Blob>} file */
  const save = (ending, file) => async () => {
    try {
      download(await file(), view.design.state.title.replace(/\.[a-z]\w{2,3}$/i, "") + ending);
    } catch (error) {
      tell(`It cannot be saved: ${causeOf(error)}.`);
    }
  };
  const drawing = original.querySelector("#drawing")?.getAttribute("src")?.split(",")[1] ?? "";
  const plan = () => planPicture(view) ?? decodeBase64(drawing);
  onClick("save-glb", save("-furnished.glb", () => sceneFile(view)));
  onClick("save-page", save(".html", () => pageFile(view, original)));
  onClick("save-plan", save("-plan.svg", () => new Blob([plan()], { type: "image/svg+xml" })));
  input("new-title").addEventListener("input", () => {
    view.design.state.title = input("new-title").value.trim() || view.design.state.title;
  });
  input("new-title").addEventListener("change", () => view.design.commit());
}

/** @param {Blob} file @param {string} name */
function download(file, name) {
  const href = URL.createObjectURL(file);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {ModelView} view */
function sceneFile({ scene, design }) {
  const matrix = fromAxes(columnsOf(IDENTITY).slice(0, 3), scene.layout.origin);
  const coats = scene.coatsOf(design).map(({ wall, drawable: { part }, color }) => {
    const levels = levelsOf(color);
    const colors = new Uint8Array(part.positions.length).map((_, index) => levels[index % 3]);
    return { name: `paint-${wall.index + 1}`, parts: [{ ...part, colors }], matrix, isLit: false };
  });
  const pieces = design.pieces.map((piece) => {
    const { parts, isScanned } = scene.shapes.of(piece);
    const moved = isAtHome(piece) ? matrix : multiply(matrix, scene.shapes.worldFromModel(piece));
    return { name: piece.name, parts, matrix: moved, isLit: !isScanned };
  });
  const room = { name: design.state.title, parts: scene.parts, matrix, isLit: false };
  return writeGlb([room, ...coats, ...pieces]);
}

/** @param {ModelView} view @param {HTMLElement} original */
async function pageFile(view, original) {
  const { design, scene, cameras } = view;
  const page = /** @type {HTMLElement} */ (original.cloneNode(true));
  const find = (/** @type {string} */ selector) => [...page.querySelectorAll(selector)];
  for (const old of find("script.session, script.imported")) old.remove();
  for (const title of find("head title, #still h1")) title.textContent = design.state.title;
  for (const picture of find("#picture")) picture.setAttribute("src", stillOf(view));
  const plan = planPicture(view);
  const planAddress = plan && (await addressOf(new Blob([plan], { type: "image/svg+xml" })));
  if (planAddress) find("#drawing")[0]?.setAttribute("src", planAddress);
  /** @type {Session} */
  const session = { design: design.state, outlook: cameras.outlook, settings: readSettings() };
  const blocks = [blockElement("session", session, "")];
  for (const key of new Set(design.state.pieces.map(({ shape }) => shape))) {
    const parts = key.startsWith("imported") && scene.shapes.byKey.get(key)?.parts;
    if (!parts) continue;
    const file = writeGlb([{ name: key, parts, matrix: IDENTITY, isLit: true }]);
    blocks.push(blockElement("imported", { key }, (await addressOf(file)).split(",")[1]));
  }
  find("script[type=module]")[0].before(...blocks);
  return new Blob(["<!doctype html>\n", page.outerHTML], { type: "text/html" });
}

/**
 * As PageBlock.swift writes it: without a `<`, so that no text can end it early.
 * @param {string} className
 * @param {object} description
 * @param {string} base64
 */
function blockElement(className, description, base64) {
  const json = JSON.stringify(description).replace(/</g, "\\u003c");
  return make("script", { type: "text/plain", className }, `${json}\n${base64}`);
}

/** @param {Blob} file @returns {Promise<string>} */
function addressOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** @param {ModelView} view */
function stillOf(view) {
  const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
  view.drawScene();
  const scale = Math.min(STILL_PIXELS / Math.max(canvas.width, canvas.height), 1);
  const context = scratchCanvas(canvas.width * scale, canvas.height * scale);
  const { width, height } = context.canvas;
  context.fillStyle = getComputedStyle(document.body).backgroundColor;
  context.fillRect(0, 0, width, height);
  context.drawImage(canvas, 0, 0, width, height);
  return context.canvas.toDataURL("image/jpeg", 0.85);
}

/** @param {string} name A control's id, or that of a group of radio buttons. */
function controlsNamed(name) {
  return /** @type {HTMLInputElement[]} */ (
    [...document.querySelectorAll(`#${name}, [name=${name}]`)]);
}

function readSettings() {
  return Object.fromEntries(SETTINGS.map((name) => {
    const controls = controlsNamed(name);
    const { type, checked, value } = controls.find((radio) => radio.checked) ?? controls[0];
    return [name, type === "checkbox" ? checked : value];
  }));
}

/** @param {Session["settings"]} settings */
export function restoreSettings(settings) {
  for (const name of SETTINGS) {
    for (const control of controlsNamed(name)) {
      if (control.type === "range") control.value = String(settings[name]);
      else control.checked = settings[name] === true || settings[name] === control.value;
    }
  }
}
