// What the two kernels that align photographs share. CPUMatcher is their twin.

struct View {
  Camera camera;
  vec2 scale;
  uvec2 size;
  uint bandCount;
  uint span;
  uint firstGroup;
  uint endGroup;
};

struct Round {
  Pose correction;
  uint firstDetail;
};

layout(std430, binding = 0) readonly buffer Views { View views[]; };
layout(std430, binding = 1) readonly buffer Rounds { Round rounds[]; };
// Eight probes at a time: x, y, z, the weight, two partners and the bands.
layout(std430, binding = 2) readonly buffer Probes { uint probes[]; };
// For each probe: its detail, its weight and its two slopes.
layout(std430, binding = 3) buffer Readings { vec4 readings[]; };

layout(push_constant) uniform Constants {
  uint stage;
  // Zero while the poses are fitted.
  uint warpSide;
} constants;

uint probeWord(uint probe, uint field) { return probes[56u * (probe >> 3) + 8u * field + (probe & 7u)]; }

vec3 probePoint(uint probe, uint view) {
  uvec3 words = uvec3(probeWord(probe, 0u), probeWord(probe, 1u), probeWord(probe, 2u));
  return moved(rounds[view].correction, uintBitsToFloat(words));
}

// The top left of the four grid points around a spot, and their shares row by row.
uint warpCell(vec2 spot, out vec4 shares) {
  float last = float(constants.warpSide - 1u);
  vec2 place = clamp(spot * last, 0.0, last);
  vec2 cell = min(floor(place), last - 1.0), way = place - cell;
  shares = vec4(1.0 - way.x, way.x, 1.0 - way.x, way.x) * vec4(1.0 - way.yy, way.yy);
  return uint(cell.y) * constants.warpSide + uint(cell.x);
}

uint warpCorner(uint cell, uint corner) { return cell + (corner & 1u) + (corner >> 1) * constants.warpSide; }
