#version 450
#extension GL_GOOGLE_include_directive : require
// Reads a photograph's detail at each of its probes. Sixteen workgroups share a view.

#include "texturing.glsl"
#include "matching.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 4) readonly buffer Details { uint details[]; };
layout(std430, binding = 5) readonly buffer Warps { vec2 shifts[]; };

float detail(uint place) { return float(details[place >> 2] >> (8u * (place & 3u)) & 255u); }

vec4 reading(uint probe, uint number) {
  View view = views[number];
  vec3 point = probePoint(probe, number);
  if (point.z <= 0.0) return vec4(0.0);
  vec2 spot = spotOf(view.camera, point);
  if (constants.warpSide > 0u) {
    vec4 shares;
    uint cell = warpCell(spot, shares) + number * constants.warpSide * constants.warpSide;
    for (uint corner = 0u; corner < 4u; corner++) spot += shifts[warpCorner(cell, corner)] * shares[corner];
  }
  uint bands = probeWord(probe, 6u), usual = view.bandCount - 1u - constants.stage;
  uint band = uint(clamp(int(usual + (bands & 255u)) - 4, 0, int(view.bandCount) - 1));
  uvec2 size = view.size >> band;
  vec2 place = spot * view.scale / float(1u << band) - 0.5;
  bool isInside = all(greaterThan(place, vec2(0.0))) && all(lessThan(place, vec2(size - 1u)));
  if (!isInside || band >= bands >> 8) return vec4(0.0);

  uvec2 pixel = uvec2(place);
  vec2 way = place - vec2(pixel);
  uint top = rounds[number].firstDetail + view.span - (view.span >> (2u * band));
  top += pixel.y * size.x + pixel.x;
  vec2 left = vec2(detail(top), detail(top + size.x));
  vec2 steps = vec2(detail(top + 1u), detail(top + size.x + 1u)) - left;
  vec2 levels = left + steps * way.x;
  vec2 slopes = vec2(mix(steps.x, steps.y, way.y), levels.y - levels.x);
  return vec4(
    mix(levels.x, levels.y, way.y), uintBitsToFloat(probeWord(probe, 3u)),
    slopes * float(1u << usual) / float(1u << band));
}

void main() {
  uint view = gl_WorkGroupID.y;
  uint first = 8u * views[view].firstGroup + gl_GlobalInvocationID.x;
  for (uint probe = first; probe < 8u * views[view].endGroup; probe += 1024u) {
    readings[probe] = reading(probe, view);
  }
}
