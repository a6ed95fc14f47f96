#version 450
#extension GL_GOOGLE_include_directive : require
// Bilinear and edge-aware depth upsampling. EdgeSharpening.swift explains the method.

#include "imaging.glsl"

layout(std430, binding = 0) readonly buffer Depth { uint depth[]; };
layout(std430, binding = 1) readonly buffer SmallGuide { uint smallGuide[]; };
layout(std430, binding = 2) readonly buffer LargeGuide { uint largeGuide[]; };
layout(std430, binding = 3) writeonly buffer Target { float target[]; };

layout(push_constant) uniform Job {
  ivec2 sourceSize, size;
  int sharpens, hasGuide;
  // As in EdgeCosts.
  float jump, agreement, maxSlope, color, disagreement, hanging;
  float hangingShareOfRange, hangingShareOfDepth;
} job;

float metersAt(ivec2 pixel) {
  ivec2 inside = clamp(pixel, ivec2(0), job.sourceSize - 1);
  return reading(depth[inside.y * job.sourceSize.x + inside.x]);
}

// The change in depth from a reading to its neighbours across and down; zero towards a hole.
vec2 stepsFrom(ivec2 pixel, float meters, int side) {
  vec2 others = vec2(metersAt(pixel + ivec2(side, 0)), metersAt(pixel + ivec2(0, side)));
  return mix(vec2(0), others - meters, greaterThan(others, vec2(0)));
}

bool isAtEdge(ivec2 pixel, float meters) {
  vec2 bend = abs(stepsFrom(pixel, meters, 1) + stepsFrom(pixel, meters, -1));
  return max(bend.x, bend.y) > job.jump * meters;
}

vec2 slopeAt(ivec2 pixel, float meters) {
  vec2 before = -stepsFrom(pixel, meters, -1), after = stepsFrom(pixel, meters, 1);
  return max(min(before, after), 0.0) + min(max(before, after), 0.0);
}

float depthRange(ivec2 first, ivec2 last) {
  float nearest = 1e9, farthest = 0.0;
  for (int y = first.y; y <= last.y; y++) {
    for (int x = first.x; x <= last.x; x++) {
      float meters = metersAt(ivec2(x, y));
      if (meters > 0.0) nearest = min(nearest, meters);
      farthest = max(farthest, meters);
    }
  }
  return farthest - nearest;
}

float sharpened(int index, ivec2 cell, vec2 fraction, float bilinear) {
  ivec2 first = max(cell - 1, 0), last = min(cell + 2, job.sourceSize - 1);
  float range = depthRange(first, last);
  uint bestRank = 0xFFFFFFFFu;
  float best = bilinear;
  for (int y = first.y; y <= last.y; y++) {
    for (int x = first.x; x <= last.x; x++) {
      float meters = metersAt(ivec2(x, y));
      if (meters == 0.0) continue;
      vec2 offset = fraction + vec2(cell - ivec2(x, y)), slope = slopeAt(ivec2(x, y), meters);
      float steep = max(job.hangingShareOfRange * range, job.hangingShareOfDepth * meters);
      float cost = length(offset) + job.hanging * min(length(slope) / steep, 1.0);
      if (job.hasGuide != 0) {
        vec3 change = levels(smallGuide[y * job.sourceSize.x + x]) - levels(largeGuide[index]);
        cost += job.color * dot(abs(change), vec3(1));
      }
      cost += abs(meters - bilinear) * (job.disagreement / range);
      // The CPU ignores the last four bits too, so near-ties go the same way.
      uint rank = floatBitsToUint(cost) >> 4;
      if (rank >= bestRank) continue;
      bestRank = rank;
      best = meters + dot(clamp(slope, -job.maxSlope * meters, job.maxSlope * meters), offset);
    }
  }
  return abs(best - bilinear) < job.agreement * bilinear ? bilinear : best;
}

void main() {
  ivec2 pixel, cell;
  int index;
  vec2 fraction;
  if (!threadPixel(job.size, pixel, index)) return;
  locate(pixel, job.size, job.sourceSize, cell, fraction);
  float sum = 0.0, coverage = 0.0;
  bool hasEdge = false;
  for (int corner = 0; corner < 4; corner++) {
    ivec2 at = cornerPixel(corner, cell, job.sourceSize);
    float meters = metersAt(at);
    if (meters == 0.0) continue;
    sum += meters * cornerWeight(corner, fraction);
    coverage += cornerWeight(corner, fraction);
    hasEdge = hasEdge || (job.sharpens != 0 && isAtEdge(at, meters));
  }
  float bilinear = meanReading(sum, coverage);
  target[index] = hasEdge && bilinear > 0.0 ? sharpened(index, cell, fraction, bilinear) : bilinear;
}
