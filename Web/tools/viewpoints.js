import { fillList, iconButton, input, make, onClick } from "../ui/controls.js";

/** Keeps named views, and offers them as buttons over the picture. */
export class Viewpoints {
  /** @param {import("../model/modelView.js").ModelView} view */
  constructor(view) {
    this.view = view;
    onClick("keep-view", () => this.keep());
    input("view-name").addEventListener("keydown", ({ key }) => key === "Enter" && this.keep());
    onClick("reset", () => {
      view.cameras.startGlide();
      view.cameras.reset();
    });
  }

  keep() {
    const { design, cameras } = this.view;
    const { viewpoints } = design.state;
    const name = input("view-name").value.trim() || `View ${viewpoints.length + 1}`;
    viewpoints.push({ ...cameras.outlook, name });
    design.commit();
    input("view-name").value = "";
  }

  showControls() {
    const { design, cameras } = this.view;
    const names = design.state.viewpoints.map(({ name }) => name);
    const visit = (/** @type {string} */ name, /** @type {number} */ index) => {
      const onclick = () => {
        cameras.startGlide();
        cameras.outlook = design.state.viewpoints[index];
      };
      return make("button", { onclick }, make("span", {}, name));
    };
    fillList("viewpoints", names, visit);
    fillList("saved-views", names, (name, index) => make("li", {}, visit(name, index),
      iconButton("bin", `Delete ${name}`, () => {
        design.state.viewpoints.splice(index, 1);
        design.commit();
      })));
  }
}
