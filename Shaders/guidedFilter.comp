#version 450
#extension GL_GOOGLE_include_directive : require
// The three passes of the guided filter. GuidedFilter.swift explains the method.

#include "imaging.glsl"

layout(std430, binding = 0) readonly buffer Depth { uint depth[]; };
layout(std430, binding = 1) readonly buffer SmallGuide { uint smallGuide[]; };
layout(std430, binding = 2) readonly buffer LargeGuide { uint largeGuide[]; };
// The gains of red, green and blue, and the offset; zero at holes.
layout(std430, binding = 3) buffer Fits { vec4 fits[]; };
layout(std430, binding = 4) buffer Means { vec4 means[]; };
layout(std430, binding = 5) writeonly buffer Target { float target[]; };

const int FIT = 0, AVERAGE = 1, APPLY = 2;

layout(push_constant) uniform Job {
  ivec2 sourceSize, size;
  int pass, radius;
  float epsilon;
} job;

vec3 centred(uint word) {
  return levels(word) / 255.0 - 0.5;
}

vec4 fit(ivec2 first, ivec2 last) {
  float count = 0.0;
  vec4 mean = vec4(0);
  vec3 squares = vec3(0), products = vec3(0), withDepth = vec3(0);
  for (int y = first.y; y <= last.y; y++) {
    for (int x = first.x; x <= last.x; x++) {
      float meters = reading(depth[y * job.sourceSize.x + x]);
      if (meters == 0.0) continue;
      vec3 color = centred(smallGuide[y * job.sourceSize.x + x]);
      count += 1.0;
      mean += vec4(color, meters);
      squares += color * color;
      products += color.rrg * color.gbb;
      withDepth += color * meters;
    }
  }
  mean /= count;
  squares = squares / count - mean.rgb * mean.rgb + job.epsilon;
  products = products / count - mean.rrg * mean.gbb;
  withDepth = withDepth / count - mean.rgb * mean.w;

  // Elimination of red from the other two equations, and then of green from the last.
  vec2 byRed = products.xy / squares.r;
  vec3 green = vec3(squares.g, products.z, withDepth.g) - byRed.x * vec3(products.xy, withDepth.r);
  float byGreen = green.y / green.x;
  vec2 blue =
    vec2(squares.b, withDepth.b) - byRed.y * vec2(products.y, withDepth.r) - byGreen * green.yz;
  vec3 gains;
  gains.b = blue.y / blue.x;
  gains.g = green.z / green.x - byGreen * gains.b;
  gains.r = withDepth.r / squares.r - dot(byRed, gains.gb);
  return vec4(gains, mean.w - dot(gains, mean.rgb));
}

vec4 meanFit(ivec2 first, ivec2 last) {
  float count = 0.0;
  vec4 sum = vec4(0);
  for (int y = first.y; y <= last.y; y++) {
    for (int x = first.x; x <= last.x; x++) {
      sum += fits[y * job.sourceSize.x + x];
      count += sign(reading(depth[y * job.sourceSize.x + x]));
    }
  }
  return sum / count;
}

float apply(ivec2 pixel, int index) {
  ivec2 cell;
  vec2 fraction;
  locate(pixel, job.size, job.sourceSize, cell, fraction);
  vec4 sum = vec4(0);
  float coverage = 0.0;
  for (int corner = 0; corner < 4; corner++) {
    ivec2 at = cornerPixel(corner, cell, job.sourceSize);
    int source = at.y * job.sourceSize.x + at.x;
    sum += means[source] * cornerWeight(corner, fraction);
    coverage += sign(reading(depth[source])) * cornerWeight(corner, fraction);
  }
  return meanReading(dot(sum, vec4(centred(largeGuide[index]), 1)), coverage);
}

void main() {
  ivec2 pixel;
  int index;
  if (!threadPixel(job.pass == APPLY ? job.size : job.sourceSize, pixel, index)) return;
  if (job.pass == APPLY) {
    target[index] = apply(pixel, index);
    return;
  }
  ivec2 first = max(pixel - job.radius, 0), last = min(pixel + job.radius, job.sourceSize - 1);
  bool isHole = reading(depth[index]) == 0.0;
  if (job.pass == FIT) {
    fits[index] = isHole ? vec4(0) : fit(first, last);
  } else {
    means[index] = isHole ? vec4(0) : meanFit(first, last);
  }
}
