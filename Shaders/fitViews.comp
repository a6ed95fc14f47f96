#version 450
#extension GL_GOOGLE_include_directive : require
// Sums one view's least-squares problem in each workgroup: for its pose, or for its warp.

#include "texturing.glsl"
#include "matching.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 4) writeonly buffer Sums { float sums[]; };

const uint poseSums = 29u, threads = 128u;
// Not every device adds floats atomically, so a warp's sums are kept in fixed point.
const float fixedPoint = 1024.0;

shared int totals[poseSums * threads];

// How far a reading is below the average, and a robust weight.
vec2 errorAndWeight(uint probe) {
  vec2 own = readings[probe].xy;
  vec2 one = readings[probeWord(probe, 4u)].xy, other = readings[probeWord(probe, 5u)].xy;
  float share = 1.0 / (own.y + one.y + other.y);
  float error = ((one.x - own.x) * one.y + (other.x - own.x) * other.y) * share;
  return vec2(error, own.y * (one.y + other.y) * share / (error * error + 144.0));
}

void sumPose(uint number, View view, uint thread) {
  vec2 focalPixels = view.camera.focal * view.scale / float(1u << (view.bandCount - 1u - constants.stage));
  float own[poseSums];
  for (uint index = 0u; index < poseSums; index++) own[index] = 0.0;
  for (uint probe = 8u * view.firstGroup + thread; probe < 8u * view.endGroup; probe += threads) {
    if (readings[probe].y <= 0.0) continue;
    vec2 fit = errorAndWeight(probe);
    vec3 point = probePoint(probe, number);
    vec2 across = readings[probe].zw * focalPixels / point.z;
    vec3 along = vec3(across, -dot(across, point.xy) / point.z), about = cross(point, along);
    float terms[7] = float[7](about.x, about.y, about.z, along.x, along.y, along.z, fit.x);
    uint next = 0u;
    for (uint row = 0u; row < 6u; row++) {
      for (uint column = row; column < 7u; column++) own[next++] += terms[row] * fit.y * terms[column];
    }
    own[27] += 1.0 / point.z;
    own[28] += 1.0;
  }
  for (uint index = 0u; index < poseSums; index++) totals[thread * poseSums + index] = floatBitsToInt(own[index]);
  barrier();
  if (thread >= poseSums) return;
  float sum = 0.0;
  for (uint other = 0u; other < threads; other++) sum += intBitsToFloat(totals[other * poseSums + thread]);
  sums[number * poseSums + thread] = sum;
}

void sumWarp(uint number, View view, uint thread) {
  uint count = 5u * constants.warpSide * constants.warpSide;
  for (uint index = thread; index < count; index += threads) totals[index] = 0;
  barrier();
  for (uint probe = 8u * view.firstGroup + thread; probe < 8u * view.endGroup; probe += threads) {
    if (readings[probe].y <= 0.0) continue;
    vec2 fit = errorAndWeight(probe), slope = readings[probe].zw;
    vec2 weighted = slope * (fit.y * fixedPoint);
    float terms[5] = float[5](
      weighted.x * slope.x, weighted.x * slope.y, weighted.y * slope.y, weighted.x * fit.x, weighted.y * fit.x);
    vec4 shares;
    uint cell = warpCell(spotOf(view.camera, probePoint(probe, number)), shares);
    for (uint corner = 0u; corner < 4u; corner++) {
      for (uint term = 0u; term < 5u; term++) {
        atomicAdd(totals[5u * warpCorner(cell, corner) + term], int(round(terms[term] * shares[corner])));
      }
    }
  }
  barrier();
  for (uint index = thread; index < count; index += threads) {
    sums[number * count + index] = float(totals[index]) / fixedPoint;
  }
}

void main() {
  uint number = gl_WorkGroupID.y;
  if (constants.warpSide == 0u) {
    sumPose(number, views[number], gl_LocalInvocationID.x);
  } else {
    sumWarp(number, views[number], gl_LocalInvocationID.x);
  }
}
