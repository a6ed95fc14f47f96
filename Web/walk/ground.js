import { distanceToBox, isRug } from "../design/box.js";
import { cheapest, distanceBetween, minus, plus } from "../graphics/math.js";
import { Terrain } from "./terrain.js";

export const EYE_METERS = 1.55;
const BODY_RADIUS_METERS = 0.2;
const LATTICE_METERS = 0.1;
const MOST_ROUTE_PLACES = 40000;
const SIGHT_LINES = 24;
const LONGEST_SIGHT_METERS = 12;

/** Where a person can stand and go, among the walls and the pieces as they are now. */
export class Ground {
  /**
   * @param {import("../model/scene.js").Scene} scene
   * @param {import("../design/design.js").Design} design
   */
  constructor(scene, design) {
    this.scene = scene;
    this.design = design;
    /** @type {Terrain | null} */
    this.madeTerrain = null;
  }

  /** Made on first use, since it visits every triangle. */
  get terrain() {
    if (this.madeTerrain) return this.madeTerrain;
    const { parts, layout, building } = this.scene;
    this.madeTerrain = new Terrain(parts, layout);
    // The plan's treads bridge those that the mesh lacks.
    for (const { outline, height } of building?.steps ?? []) {
      this.madeTerrain.addGround(outline.map((corner) => plus(corner, [0, height, 0])));
    }
    return this.madeTerrain;
  }

  /** @param {number[]} feet @param {number} reachMeters The most that it returns. */
  clearance(feet, reachMeters = BODY_RADIUS_METERS) {
    return this.design.pieces.reduce((least, piece) => {
      const { place, size } = piece;
      const isFar = Math.hypot(feet[0] - place[0], feet[2] - place[2]) > size[0] + size[2] + least;
      const isLevel = place[1] < feet[1] + EYE_METERS && place[1] + size[1] > feet[1] + 0.2;
      if (isFar || !isLevel || isRug(piece)) return least;
      return Math.min(least, distanceToBox(piece, feet));
    }, this.terrain.clearance(feet, reachMeters));
  }

  /**
   * Where a short step ends, if it can be taken.
   * @param {number[]} feet
   * @param {number[]} stride
   */
  step(feet, stride) {
    const next = this.terrain.footing(plus(feet, stride));
    const clearance = next ? this.clearance(next) : 0;
    // Someone who stands too near a thing may still step away from it.
    return clearance >= BODY_RADIUS_METERS || clearance >= this.clearance(feet) ? next : null;
  }

  /**
   * The places along a way to the goal, or to as near it as one can get.
   * @param {number[]} start
   * @param {number[]} goal
   */
  route(start, goal) {
    const places = [{ feet: start, before: -1 }];
    const seen = new Set();
    let nearest = 0;
    const miss = (/** @type {number} */ index) => distanceBetween(places[index].feet, goal);
    for (let at = 0; at < Math.min(places.length, MOST_ROUTE_PLACES); at++) {
      if (miss(at) < miss(nearest)) nearest = at;
      if (miss(nearest) < 0.71 * LATTICE_METERS) break;
      for (const way of [[1, 0, 0], [0, 0, 1], [-1, 0, 0], [0, 0, -1]]) {
        const stride = plus([0, 0, 0], way, LATTICE_METERS);
        const [x, y, z] = minus(plus(places[at].feet, stride), start);
        const key = [x / LATTICE_METERS, y, z / LATTICE_METERS].map(Math.round).join();
        const feet = !seen.has(key) && this.step(places[at].feet, stride);
        if (!feet) continue;
        seen.add(key);
        places.push({ feet, before: at });
      }
    }
    const way = [];
    for (let at = nearest; at >= 0; at = places[at].before) way.unshift(places[at].feet);
    return this.straightened(way);
  }

  /**
   * Cuts a way's corners wherever one can walk straight.
   * @param {number[][]} way
   */
  straightened(way) {
    const straight = [way[0]];
    for (let from = 0, to = 1; from < way.length - 1; from = to++) {
      let best = [way[to]];
      for (let line; to + 1 < way.length && (line = this.line(way[from], way[to + 1])); to++) {
        best = line;
      }
      straight.push(...best);
    }
    return straight;
  }

  /** @param {number[]} from @param {number[]} to */
  line(from, to) {
    const [x, , z] = minus(to, from);
    const count = Math.ceil(Math.hypot(x, z) / LATTICE_METERS);
    const places = [from];
    while (places.length <= count) {
      const next = this.step(places[places.length - 1], [x / count, 0, z / count]);
      if (!next) return null;
      places.push(next);
    }
    return Math.abs(places[count][1] - to[1]) < 0.15 ? places.slice(1) : null;
  }

  /**
   * Evenly spaced places on a storey's floor.
   * @param {number} storey
   * @param {number} leastGapMeters
   * @param {number} mostCount
   */
  lattice(storey, leastGapMeters, mostCount) {
    const { scene } = this;
    const { min, max } = scene.layout;
    const gap = Math.max(leastGapMeters,
      Math.sqrt(((max[0] - min[0]) * (max[2] - min[2])) / mostCount));
    const y = scene.floorY(storey);
    const places = [];
    for (let z = min[2] + gap / 2; z < max[2]; z += gap) {
      for (let x = min[0] + gap / 2; x < max[0]; x += gap) places.push([x, y, z]);
    }
    return places.filter((place) => !scene.building || scene.building.roomAt(place));
  }

  /**
   * The free place that shows the most of a storey, and the way to face there.
   * @param {number} storey
   */
  bestStand(storey) {
    const stands = this.lattice(storey, 0.3, 600).map((place) => {
      const feet = this.terrain.footing(place);
      const clearance = feet ? this.clearance(feet, 0.6) : 0;
      const { azimuth, score } = clearance > BODY_RADIUS_METERS
        ? this.bestSight(place) : { azimuth: 0, score: 0 };
      return { feet: feet ?? place, azimuth, score: (score + 1) * clearance };
    });
    const { min, max } = this.scene.layout;
    const middle = [(min[0] + max[0]) / 2, this.scene.floorY(storey), (min[2] + max[2]) / 2];
    return cheapest(stands, ({ score }) => -score) ?? { feet: middle, azimuth: 0 };
  }

  /**
   * The way to face in which the most floor, and things on it, lie before a scanned wall.
   * @param {number[]} feet
   */
  bestSight(feet) {
    const { terrain, design } = this;
    const azimuths =
      Array.from({ length: SIGHT_LINES }, (_, at) => (2 * Math.PI * at) / SIGHT_LINES);
    const blockers = design.pieces.filter((piece) => distanceToBox(piece, feet) < 2
      && Math.abs(piece.place[1] + piece.size[1] / 2 - feet[1] - EYE_METERS) < piece.size[1] / 2);
    const sights = azimuths.map((azimuth) => {
      const way = [-Math.sin(azimuth), 0, -Math.cos(azimuth)];
      for (let meters = 0; meters < LONGEST_SIGHT_METERS; meters += terrain.cellMeters * 0.7) {
        const point = plus(feet, way, meters);
        if (terrain.holdsAt(point, feet[1] + 1.1, feet[1] + 2)) return meters;
        if (meters < 2 && blockers.some((piece) => !distanceToBox(piece, point))) return meters;
      }
      return 0;
    });
    const views = azimuths.map((azimuth, at) => ({
      azimuth, score: [-2, -1, 0, 1, 2].reduce((sum, turn) =>
        sum + (3 - Math.abs(turn)) * Math.sqrt(sights[(at + turn + SIGHT_LINES) % SIGHT_LINES]), 0),
    }));
    return cheapest(views, ({ score }) => -score) ?? views[0];
  }
}
