import { writeGlb } from "../files/glbWriter.js";
import { readModelFile, sortFiles } from "../files/modelFile.js";
import { columnsOf, fromAxes, IDENTITY, multiply } from "../graphics/math.js";
import { causeOf, choose, element, input, tell } from "./controls.js";

/** @typedef {import("../model/modelView.js").ModelView} ModelView */

/**
 * Takes furniture that is dropped on the page or chosen, and saves the furnished scene.
 * @param {ModelView | null} view
 * @param {string} title
 * @param {() => void} changed
 */
export function followFiles(view, title, changed) {
  /** @param {FileList | null | undefined} files @param {number[]} [pixel] */
  const place = async (files, pixel) => {
    const { models, companions } = sortFiles([...(files ?? [])]);
    for (const file of models) {
      try {
        if (!view) throw new Error("this page has no floor to stand it on");
        const parts = await readModelFile(file, companions);
        view.place(file.name, parts, document.body.dataset.tab === "model" ? pixel : undefined);
        choose("tab", "model");
      } catch (error) {
        tell(`${file.name} cannot be placed: ${causeOf(error)}.`);
      }
      changed();
    }
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("is-dropping", type === "dragover");
    });
  }
  addEventListener("drop", (event) => {
    const { left, top } = element("stage").getBoundingClientRect();
    place(event.dataTransfer?.files, [event.clientX - left, event.clientY - top]);
  });
  element("add").addEventListener("click", () => input("chooser").click());
  input("chooser").addEventListener("change", () => {
    place(input("chooser").files);
    input("chooser").value = "";
  });
  element("save").addEventListener("click", () => view && saveScene(view, title));
}

/** @param {ModelView} view @param {string} title */
function saveScene({ parts, layout, furniture }, title) {
  const shift = fromAxes(columnsOf(IDENTITY).slice(0, 3), layout.origin);
  const pieces = furniture.pieces.map(({ name, parts, worldFromModel }) =>
    ({ name, parts, matrix: multiply(shift, worldFromModel), isLit: true }));
  const file = writeGlb([{ name: title, parts, matrix: shift, isLit: false }, ...pieces]);
  const link = document.createElement("a");
  link.download = `${title.replace(/\.\w+$/, "")}-furnished.glb`;
  link.href = URL.createObjectURL(file);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
