import { decodeBase64, takeBlocks } from "../data/blocks.js";
import { unpackParts } from "../data/parts.js";
import { coverOf } from "../design/cover.js";
import { Design } from "../design/design.js";
import { facingIntoRoom } from "../design/placing.js";
import { readGltf } from "../files/gltfReader.js";
import { Building } from "../room/building.js";
import { choose, element, make, offer } from "../ui/controls.js";
import { restoreSettings } from "../ui/saving.js";
import { openSheet } from "../ui/sheets.js";
import { ModelView } from "./modelView.js";
import { Scene } from "./scene.js";

/** @typedef {import("../data/parts.js").ModelBlock} ModelBlock */

/**
 * Reads the page's scan, its pieces and any design that was saved with it.
 * @param {WebGL2RenderingContext} gl
 * @param {{ title: string, plan?: object }} page
 * @param {number[][]} poses
 * @param {() => void} changed
 */
export async function openModel(gl, page, poses, changed) {
  /** @type {ModelBlock[]} */
  const [block] = takeBlocks("scene");
  if (!block) return null;
  const { layout } = block.description;
  const cells = layout.cutaway?.cells;
  const cutCells = cells ? await block.table(cells, Uint32Array) : new Uint32Array(1);
  const building = page.plan ? new Building(page.plan, layout.origin) : null;
  const parts = await unpackParts(block);
  const scene = new Scene(gl, { parts, layout, cutCells, building, poses });
  const drawing = element("drawing")?.getAttribute("src") ?? "";
  const view = new ModelView(scene, Design.fresh(page.title, []), drawing, changed);
  offerModelControls(view, await addScannedPieces(view));
  return view;
}

/**
 * Returns how many there are.
 * @param {ModelView} view
 */
async function addScannedPieces({ scene, design }) {
  /** @type {ModelBlock[]} */
  const blocks = takeBlocks("piece");
  const unpacked = await Promise.all(blocks.map(unpackParts));
  blocks.forEach(({ description: { name, home: found } }, index) => {
    if (!found || !scene.building) return;
    const [shape, home] = [`scanned-${index + 1}`, facingIntoRoom(found, scene.building)];
    scene.shapes.add(shape, unpacked[index], home);
    const cover = coverOf(unpacked[index], home);
    design.addPiece({ name: name || `Piece ${index + 1}`, shape, home, ...home, cover });
  });
  return blocks.length;
}

/** @param {ModelView} view @param {number} scannedCount */
function offerModelControls({ scene, drawing }, scannedCount) {
  const { building, isMesh, isRoom, parts, walls } = scene;
  const hasColors = parts.some((part) => part.colors || part.image);
  const storeys = building?.storeys ?? [{ name: "" }];
  element("storey").append(...storeys.map(({ name }, value) => make("option", { value }, name)));
  offer({
    "has-room": isRoom, "is-mesh": isMesh, "is-cloud": !isMesh, "has-colors": hasColors,
    "has-plan": Boolean(building || drawing), "has-drawing": Boolean(building || drawing),
    "has-walls": Boolean(building), "has-paint": walls.length > 0, "has-pieces": scannedCount > 0,
    "has-storeys": storeys.length > 1, "is-whole": !(building && isMesh),
  });
  choose("coloring", hasColors ? "photo" : "clay");
}

/**
 * Stands the furniture that the program was given, or takes up where a saved page was left. The
 * page must be showing, since a piece is stood where the camera looks.
 * @param {ModelView} view
 */
export async function furnishModel(view) {
  const { scene, design, cameras, furnisher } = view;
  /** @type {import("../ui/saving.js").Session | undefined} */
  const session = takeBlocks("session")[0]?.description;
  /** @type {ModelBlock[]} */
  const given = takeBlocks("furniture");
  for (const [index, block] of given.entries()) {
    const [shape, parts] = [`given-${index + 1}`, await unpackParts(block)];
    if (session) scene.shapes.add(shape, parts);
    else furnisher.addModel(shape, block.description.name, parts);
  }
  for (const { description, base64 } of takeBlocks("imported")) {
    scene.shapes.add(description.key, await readGltf(decodeBase64(base64), new Map()));
  }
  if (session) {
    design.state = session.design;
    restoreSettings(session.settings);
    cameras.outlook = session.outlook;
  }
  design.forgetHistory();
  openSheet("");
}
