import { choice } from "./controls.js";

const INCH_METERS = 0.0254;

function usesFeet() {
  return choice("units") === "feet";
}

/**
 * "2.10 m", or "6′ 10½″".
 * @param {number} meters
 */
export function lengthText(meters) {
  if (!usesFeet()) {
    return meters < 0.1 ? `${(meters * 1000).toFixed(1)} mm` : `${meters.toFixed(2)} m`;
  }
  const halves = Math.round((2 * meters) / INCH_METERS);
  if (halves < 8) return `${(meters / INCH_METERS).toFixed(2)}″`;
  const inches = `${Math.floor((halves % 24) / 2)}${halves % 2 ? "½" : ""}″`;
  return halves < 24 ? inches : `${Math.floor(halves / 24)}′ ${inches}`;
}

/** @param {number} squareMeters */
export function areaText(squareMeters) {
  const area = usesFeet() ? squareMeters / (12 * INCH_METERS) ** 2 : squareMeters;
  return `${area.toFixed(area < 0.1 ? 4 : area < 20 ? 2 : 1)} ${usesFeet() ? "sq ft" : "m²"}`;
}

/** The unit in which furniture is sold. */
export function sizeUnit() {
  return usesFeet() ? { name: "in", meters: INCH_METERS } : { name: "cm", meters: 0.01 };
}

/**
 * Width by depth by height.
 * @param {number[]} size Along x, y and z.
 */
export function sizeText([width, height, depth]) {
  const { name, meters } = sizeUnit();
  const numbers = [width, depth, height].map((length) => length / meters)
    .map((number) => Number(number.toFixed(number < 5 ? 1 : 0)));
  return `${numbers.join(" × ")} ${name}`;
}
