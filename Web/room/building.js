import {
  atHeight, cheapest, clamp, distanceBetween, dot, encloses, minus, plus, unitOf,
} from "../graphics/math.js";

/**
 * The floor plan, in the scene's coordinates. Its points lie on their floor.
 *
 * @typedef {{ name: string, floorY: number, topY: number }} Storey
 * @typedef {{ outline: number[][], storey: number, height: number }} Step
 *
 * @typedef {object} Room
 * @property {string} name
 * @property {number} storey
 * @property {number} area
 * @property {number} riseMeters Of its floor, above its storey's.
 * @property {number[][]} outline
 * @property {number[][][]} islands
 *
 * One face of a wall.
 * @typedef {object} Wall
 * @property {number} index
 * @property {number} storey
 * @property {Room | undefined} room
 * @property {number[]} start
 * @property {number[]} end
 * @property {number[]} along
 * @property {number[]} normal Into the room.
 * @property {number} length
 * @property {number} height
 * @property {number} thickness
 * @property {boolean} isShared Whether its other face was scanned too.
 * @property {boolean} isPartition Whether it stands free.
 * @property {number[][]} backEnds Where its back meets those of its neighbours.
 * @property {number[][]} unseen Spans, in metres from its start.
 * @property {Opening[]} openings
 *
 * In metres along its wall, and above the floor.
 * @typedef {{ kind: string, from: number, to: number, bottom: number, top: number }} Opening
 */

/** What is taken where the scan does not say. */
const USUAL = { ceilingMeters: 2.5, headMeters: 2.05, thicknessMeters: 0.12 };
const THICKEST_WALL_METERS = 0.5;
/** What lies this little below a floor still belongs to its storey. */
const SLAB_METERS = 0.12;

export class Building {
  /**
   * @param {any} plan As a plan's JSON file holds it.
   * @param {number[]} origin The scene's, which the plan's numbers include.
   */
  constructor(plan, origin) {
    this.origin = origin;
    /** @type {Storey[]} */
    this.storeys = (plan.storeys ?? [plan]).map((/** @type {any} */ storey) => {
      const floorY = storey.floor_level - origin[1];
      const topY = floorY + (storey.ceiling_height ?? USUAL.ceilingMeters);
      return { name: storey.name ?? "", floorY, topY };
    });
    /** @type {Wall[]} */
    this.walls = [];
    /** @type {Room[]} */
    this.rooms = plan.rooms.map((/** @type {any} */ room) => this.readRoom(room));
    this.storeys.forEach((_, storey) => {
      for (const wall of plan.storeys?.[storey].partitions ?? []) this.readPartition(wall, storey);
    });
    for (const kind of ["door", "window", "passage"]) {
      for (const opening of plan[`${kind}s`] ?? []) this.readOpening(opening, kind);
    }
    /** @type {Step[]} */
    this.steps = (plan.stairs ?? []).flatMap((/** @type {any} */ { storey, steps }) =>
      steps.map((/** @type {any} */ step) =>
        ({ storey, height: step.height, outline: this.onFloor(step.outline, storey) })));
  }

  /** @param {number[][]} planPoints @param {number} storey */
  onFloor(planPoints, storey) {
    const { origin, storeys } = this;
    return planPoints.map(([x, z]) => [x - origin[0], storeys[storey].floorY, z - origin[2]]);
  }

  /** @param {any} stored */
  readRoom({ name, area, storey = 0, outline, islands = [], walls, ceiling_height: height }) {
    /** @type {Room} */
    const room = {
      name, area, storey, riseMeters: 0, outline: this.onFloor(outline, storey),
      islands: islands.map((/** @type {number[][]} */ island) => this.onFloor(island, storey)),
    };
    for (const loop of [room.outline, ...room.islands]) {
      const faces = loop.map((start, at) => this.addWall(start, loop[(at + 1) % loop.length],
        { room, storey, height, ...(loop === room.outline ? walls[at] : {}) }));
      faces.forEach((face, at) => mitre(face, faces[(at + 1) % faces.length]));
    }
    return room;
  }

  /** @param {any} stored @param {number} storey */
  readPartition({ start, end, thickness }, storey) {
    const ends = this.onFloor([start, end], storey);
    const meters = thickness ?? USUAL.thicknessMeters / 2;
    for (const [from, to] of [ends, [ends[1], ends[0]]]) {
      const [x, , z] = unitOf(minus(to, from));
      const [a, b] = [from, to].map((point) => plus(point, [-z, 0, x], meters / 2));
      this.addWall(a, b, { room: this.roomAt(a), storey, thickness: meters }).isPartition = true;
    }
  }

  /** @param {number[]} start @param {number[]} end @param {any} facts */
  addWall(start, end, { room, storey, height, thickness, unknown = [] }) {
    const along = unitOf(minus(end, start));
    const normal = [-along[2], 0, along[0]];
    const meters = Math.max(thickness ?? USUAL.thicknessMeters, 0.02);
    /** @type {Wall} */
    const wall = {
      index: this.walls.length, storey, room, start, end, along, normal, unseen: unknown,
      length: distanceBetween(start, end), height: height ?? this.storeys[storey].topY - start[1],
      thickness: meters, isShared: Boolean(thickness), isPartition: false, openings: [],
      backEnds: [start, end].map((point) => plus(point, normal, -meters)),
    };
    this.walls.push(wall);
    return wall;
  }

  /**
   * Gives an opening to both faces of its wall.
   * @param {any} stored
   * @param {string} kind
   */
  readOpening({ start, end, storey = 0, sill, height }, kind) {
    for (const wall of this.wallsOn(storey)) {
      const [a, b] = this.onFloor([start, end], storey).map((point) => onWall(wall, point));
      const [from, to] = [a[0], b[0]].map((u) => clamp(u, 0, wall.length)).sort((u, v) => u - v);
      const isInWall = [a, b].every(([, , out]) => out > -THICKEST_WALL_METERS && out < 0.12);
      if (!isInWall || to - from < 0.7 * distanceBetween(a, b)) continue;
      const usualTop = kind === "passage" ? wall.height : USUAL.headMeters;
      wall.openings.push({ kind, from, to, bottom: sill, top: height ? sill + height : usualTop });
    }
  }

  /** @param {number} y */
  storeyAt(y) {
    let storey = this.storeys.length - 1;
    while (storey > 0 && y < this.storeys[storey].floorY - SLAB_METERS) storey--;
    return storey;
  }

  /** @param {number} storey */
  wallsOn(storey) {
    return this.walls.filter((wall) => wall.storey === storey);
  }

  /** @param {number} storey */
  roomsOn(storey) {
    return this.rooms.filter((room) => room.storey === storey);
  }

  /** @param {number[]} point @returns {Room | undefined} */
  roomAt(point) {
    const storey = this.storeyAt(point[1]);
    return this.rooms.find((room) => room.storey === storey && encloses(room.outline, point));
  }

  /**
   * The nearest wall, if one is within reach.
   * @param {number[]} point
   * @param {number} reachMeters
   */
  wallNear(point, reachMeters) {
    return cheapest(this.wallsOn(this.storeyAt(point[1])), (wall) => {
      const meters = distanceToWall(wall, point);
      return meters <= reachMeters ? meters : Infinity;
    });
  }

  /** The turn of the longest stretch of wall that was seen. */
  get azimuth() {
    const longest = cheapest(this.walls, ({ length, unseen }) =>
      unseen.reduce((sum, [from, to]) => sum + to - from, -length));
    return longest ? Math.atan2(-longest.along[2], longest.along[0]) : 0;
  }
}

/**
 * A point as metres along a wall, above its foot and in front of it.
 * @param {Wall} wall
 * @param {number[]} point
 */
export function onWall({ start, along, normal }, point) {
  const offset = minus(point, start);
  return [dot(offset, along), offset[1], dot(offset, normal)];
}

/**
 * The reverse of `onWall`.
 * @param {Wall} wall
 * @param {number[]} place
 */
export function offWall({ start, along, normal }, [meters, up, out]) {
  return atHeight(plus(plus(start, along, meters), normal, out), start[1] + up);
}

/**
 * Seen from above.
 * @param {Wall} wall
 * @param {number[]} point
 */
export function distanceToWall({ start, along, length }, point) {
  const x = point[0] - start[0];
  const z = point[2] - start[2];
  const meters = clamp(x * along[0] + z * along[2], 0, length);
  return Math.sqrt((x - meters * along[0]) ** 2 + (z - meters * along[2]) ** 2);
}

/**
 * The outline of a stretch of wall on the floor, through its thickness.
 * @param {Wall} wall
 * @param {number[]} span
 */
export function wallBand(wall, [from, to]) {
  const back = (/** @type {number} */ meters) => offWall(wall, [meters, 0, -wall.thickness]);
  return [
    offWall(wall, [from, 0, 0]), offWall(wall, [to, 0, 0]),
    to > wall.length - 1e-3 ? wall.backEnds[1] : back(to),
    from < 1e-3 ? wall.backEnds[0] : back(from),
  ];
}

/**
 * What is left of a wall's length without some spans.
 * @param {Wall} wall
 * @param {number[][]} gaps
 */
export function spansWithout(wall, gaps) {
  return gaps.reduce((spans, [from, to]) =>
    spans.flatMap(([a, b]) => [[a, Math.min(b, from)], [Math.max(a, to), b]])
      .filter(([a, b]) => b - a > 0.01), [[0, wall.length]]);
}

/**
 * Makes two walls' backs meet, unless they run nearly the same way.
 * @param {Wall} first
 * @param {Wall} second
 */
function mitre(first, second) {
  const sine = dot(first.along, second.normal);
  if (Math.abs(sine) < 0.5) return;
  const lack = dot(minus(second.backEnds[0], first.backEnds[1]), second.normal);
  first.backEnds[1] = second.backEnds[0] = plus(first.backEnds[1], first.along, lack / sine);
}
