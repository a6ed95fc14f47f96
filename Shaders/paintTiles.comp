#version 450
#extension GL_GOOGLE_include_directive : require
// Adds a photograph's share to one tile in each workgroup. CPUCanvas is its twin.

#include "texturing.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

struct Tile {
  vec4 origin;
  uint chart;
  uint firstTexel;
};

// Six words each: the shift's x and y, four shares of 16 bits, and the tile.
layout(std430, binding = 0) readonly buffer Strokes { uint strokes[]; };
layout(std430, binding = 1) readonly buffer Photograph { uint pixels[]; };
layout(std430, binding = 2) readonly buffer Tiles { Tile tiles[]; };
// For each chart: a texel's step each way, and a metre of height.
layout(std430, binding = 3) readonly buffer Charts { mat3 charts[]; };
layout(std430, binding = 4) readonly buffer Heights { uint heights[]; };
layout(std430, binding = 5) buffer Page { uint texels[]; };

layout(push_constant) uniform Constants {
  mat4 projection;
  vec4 gain;
  vec2 scale;
  uvec2 size;
  uint firstPixel;
  uint firstStroke;
  uint strokeCount;
  uint pageWidth;
} constants;

vec3 levels(uint pixel) { return vec3((uvec3(pixels[pixel]) >> uvec3(0u, 8u, 16u)) & 255u); }

void main() {
  if (workgroupNumber() >= constants.strokeCount) return;
  uint at = 6u * (constants.firstStroke + workgroupNumber()), number = strokes[at + 4u];
  uvec2 texel = gl_LocalInvocationID.xy;
  Tile tile = tiles[number];
  uint height = heights[16u * number + 2u * texel.y + (texel.x >> 2)] >> (8u * (texel.x & 3u)) & 255u;
  vec3 point = tile.origin.xyz + charts[tile.chart] * vec3(texel, float(height) * tile.origin.w);
  vec3 seen = (constants.projection * vec4(point, 1.0)).xyz;
  vec2 spot = seen.xy / max(seen.z, 1e-6) + uintBitsToFloat(uvec2(strokes[at], strokes[at + 1u]));

  vec2 place = clamp(spot * constants.scale - 0.5, vec2(0.0), vec2(constants.size - 1u));
  uvec2 pixel = min(uvec2(place), constants.size - 2u);
  vec2 way = place - vec2(pixel);
  uint top = constants.firstPixel + pixel.y * constants.size.x + pixel.x, bottom = top + constants.size.x;
  vec3 color = mix(
    mix(levels(top), levels(top + 1u), way.x), mix(levels(bottom), levels(bottom + 1u), way.x), way.y);

  vec2 sides = mix(unpackUnorm2x16(strokes[at + 2u]), unpackUnorm2x16(strokes[at + 3u]), float(texel.y) / 8.0);
  float share = mix(sides.x, sides.y, float(texel.x) / 8.0);
  uvec3 halves = uvec3(min(color * constants.gain.rgb * 2.0, 1000.0) * share + 0.5);
  texels[tile.firstTexel + texel.y * constants.pageWidth + texel.x] += halves.r | halves.g << 10 | halves.b << 20;
}
