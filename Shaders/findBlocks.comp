#version 450
#extension GL_GOOGLE_include_directive : require
// Turns each pixel of a batch into a small weighted plane, and enters the blocks near it in a table.

#include "fusion.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(std430, binding = 1) readonly buffer Frames { uint words[]; };
layout(std430, binding = 2) writeonly buffer Surfels { uvec4 surfels[]; };
layout(std430, binding = 3) coherent buffer Table {
  uint foundCount;
  uint overflowed;
  uint entries[];  // Pairs: a block's place plus one, or zero; and its frames' bits.
};

const uint maxProbes = 64u;

float depthAt(uint start, ivec2 pixel) {
  if (!isInImage(pixel)) return 0.0;
  uint bits = words[start + pixelIndex(pixel)];
  // Compared as integers, which also rules out NaN and negative depths on every device.
  bool isReading = bits > floatBitsToUint(constants.minDepthMeters)
      && bits < floatBitsToUint(constants.absurdDepthMeters);
  return isReading ? uintBitsToFloat(bits) : 0.0;
}

// The slope along one axis, and the smaller of the two steps to a neighbour.
vec2 slopeAndGap(float before, float depth, float after, float edge) {
  float stepIn = depth - before;
  float stepOut = after - depth;
  float smaller = abs(stepOut) < abs(stepIn) ? stepOut : stepIn;
  float slope = max(abs(stepIn), abs(stepOut)) < edge ? (stepIn + stepOut) * 0.5 : smaller;
  return vec2(slope, abs(smaller));
}

void enter(uint place, uint frameBit) {
  uint key = place + 1u;
  uint slot = (key * 0x9E3779B1u) >> (32u - constants.tableBits);
  for (uint probe = 0u; probe < maxProbes; probe++) {
    // Nearly every pixel finds its block entered already, and then needs no atomic operation.
    uint present = entries[2u * slot];
    if (present == 0u) present = atomicCompSwap(entries[2u * slot], 0u, key);
    if (present == 0u || present == key) {
      if ((entries[2u * slot + 1u] & frameBit) == 0u) atomicOr(entries[2u * slot + 1u], frameBit);
      return;
    }
    slot = (slot + 1u) & ((1u << constants.tableBits) - 1u);
  }
  overflowed = 1u;
}

void enterBlocks(uint frame, ivec2 pixel, float depth, float scale) {
  vec4 camera = views[frame].camera;
  uint side = views[frame].raysPerPixelSide;
  uint last = 0xFFFFFFFFu;
  for (uint index = 0u; index < side * side; index++) {
    vec2 at = vec2(pixel) + (vec2(index % side, index / side) + 0.5) / float(side) - 0.5;
    vec3 ray = views[frame].placeFromCamera * vec3((at - camera.zw) / camera.xy, 1.0);
    for (int step = -constants.searchSteps; step <= constants.searchSteps; step++) {
      float along = depth + float(step) * constants.searchStepMeters / scale;
      vec3 point = views[frame].cameraPlace + ray * along;
      if (any(lessThan(point, vec3(0.0))) || any(greaterThanEqual(point, vec3(1024.0)))) continue;
      uvec3 block = uvec3(point);
      uint place = block.x | (block.y << 10) | (block.z << 20);
      if (place != last) enter(place, 1u << frame);
      last = place;
    }
  }
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (!isInImage(pixel)) return;
  uint frame = gl_GlobalInvocationID.z;
  uint index = pixelIndex(pixel);
  uint start = constants.firstFrameWord + frame * constants.wordsPerFrame;

  float depth = depthAt(start, pixel);
  float edge = depth * views[frame].edgeRatio;
  vec2 alongX = slopeAndGap(
      depthAt(start, pixel - ivec2(1, 0)), depth, depthAt(start, pixel + ivec2(1, 0)), edge);
  vec2 alongY = slopeAndGap(
      depthAt(start, pixel - ivec2(0, 1)), depth, depthAt(start, pixel + ivec2(0, 1)), edge);
  uint confidence = 2u;
  if (views[frame].hasConfidence != 0u) {
    confidence = (words[start + 2u * pixelCount() + index / 4u] >> (8u * (index % 4u))) & 255u;
  }
  if (confidence < constants.minConfidence || depth >= constants.maxDepthMeters
      || max(alongX.y, alongY.y) >= edge) {
    surfels[frame * pixelCount() + index] = uvec4(0u);
    return;
  }

  vec4 camera = views[frame].camera;
  vec2 slope = vec2(alongX.x, alongY.x);
  vec3 ray = vec3((vec2(pixel) - camera.zw) / camera.xy, 1.0);
  vec2 tilt = slope * camera.xy;
  float facing = depth / length(vec3(tilt, depth + dot(tilt, ray.xy)));
  float trust = float(confidence * confidence + 1u) * 0.2;
  float range = max(depth, constants.fullWeightDepthMeters);
  float weight = trust * facing / length(ray) / (range * range);
  float nearness = min(constants.narrowBandDepthMeters / depth, 1.0);
  float scale = max(facing, constants.minDistanceScale) * nearness;
  surfels[frame * pixelCount() + index] = uvec4(
      floatBitsToUint(depth), pair(slope), pair(vec2(weight, scale)),
      words[start + pixelCount() + index]);
  if (uint(pixel.y) % views[frame].searchedRowStep == 0u) enterBlocks(frame, pixel, depth, scale);
}
