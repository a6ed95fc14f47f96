#version 450
#extension GL_GOOGLE_include_directive : require
// Ranks a batch of views among a node's best eight. CPUSurvey is its twin.

#include "texturing.glsl"

layout(local_size_x = 64) in;

struct Header {
  Camera camera;
  ivec2 size;
  float worth;
  float leastFacing;
  uint number;
  uint firstValue;
};

layout(std430, binding = 0) readonly buffer Headers { Header headers[]; };
layout(std430, binding = 1) readonly buffer Maps { float maps[]; };
// Eight nodes at a time: their positions' x, y and z, their normals', and their spacings.
layout(std430, binding = 2) readonly buffer Nodes { float nodes[]; };
// Eight nodes at a time: their qualities at each rank, and then their tags.
layout(std430, binding = 3) buffer Ranks { uint ranks[]; };
layout(std430, binding = 4) buffer Tally { uint tally[]; };

layout(push_constant) uniform Constants {
  uint nodeCount;
  uint viewCount;
} constants;

const uint farthestInverse = 0u, outlinePixels = 1u, outlineInverse = 2u, measuredMeters = 3u;
const uint backgroundMeters = 4u;

float ramp(float value, float least) { return mix(least, 1.0, smoothstep(0.0, 1.0, value)); }

float mapValue(Header view, uint map, vec2 spot, float back, int margin) {
  ivec2 pixel = clamp(ivec2(spot * vec2(view.size) - back), ivec2(0), view.size - margin);
  return maps[view.firstValue + uint((int(map) * view.size.y + pixel.y) * view.size.x + pixel.x)];
}

void main() {
  uint node = workgroupNumber() * 64u + gl_LocalInvocationID.x;
  if (node >= constants.nodeCount) return;
  uint at = 56u * (node >> 3) + (node & 7u), first = 128u * (node >> 3) + (node & 7u);
  vec3 position = vec3(nodes[at], nodes[at + 8u], nodes[at + 16u]);
  vec3 normal = vec3(nodes[at + 24u], nodes[at + 32u], nodes[at + 40u]);
  uvec2 counts = uvec2(0u);
  for (uint index = 0u; index < constants.viewCount; index++) {
    Header view = headers[index];
    vec3 local = moved(view.camera.cameraFromMesh, position);
    float depth = local.z;
    if (depth <= 0.02 || depth >= 50.0) continue;
    vec2 spot = spotOf(view.camera, local);
    float border = min(min(spot.x, spot.y), 1.0 - max(spot.x, spot.y));
    float facing = -dot(view.camera.cameraFromMesh.rotation * normal, local) / length(local);
    float cosine = abs(facing);
    if (border <= 0.0 || cosine <= 0.08 || facing <= view.leastFacing) continue;
    if ((depth * 0.995 - 0.01) * mapValue(view, farthestInverse, spot, 0.5, 2) > 1.0) continue;
    if (view.leastFacing > 0.0 && depth <= mapValue(view, backgroundMeters, spot, 0.0, 1)) continue;

    float outline = mapValue(view, outlinePixels, spot, 0.0, 1);
    bool isBeyond = max(depth * 0.97 - 0.03, 1e-3) * mapValue(view, outlineInverse, spot, 0.0, 1) > 1.0;
    float marginRadians = 0.012 + 0.7 * nodes[at + 48u] / depth;
    float clearance = outline / (marginRadians * view.camera.focal.x * float(view.size.x));
    if (clearance < 1.0 && (facing < 0.0 || isBeyond)) continue;
    float quality = view.worth * (facing < 0.0 ? 1e-3 : 1.0) * cosine / (depth * depth * depth);
    quality *= ramp(border / 0.15, 0.002) * ramp(clearance / 2.0, 0.05);
    float measured = mapValue(view, measuredMeters, spot, 0.0, 1);
    if (measured > 0.0) quality *= ramp(2.0 - (depth - measured) * cosine / (0.02 + 0.015 * depth), 0.02);
    if (quality <= uintBitsToFloat(ranks[first + 56u])) continue;

    if (measured > 0.0) counts += uvec2(1u, abs(measured - depth) < 0.1 + 0.1 * measured ? 1u : 0u);
    uint slot = first + 56u;
    for (; slot > first && uintBitsToFloat(ranks[slot - 8u]) < quality; slot -= 8u) {
      ranks[slot] = ranks[slot - 8u];
      ranks[slot + 64u] = ranks[slot + 56u];
    }
    ranks[slot] = floatBitsToUint(quality);
    ranks[slot + 64u] = uint(isBeyond ? clamp(outline + 0.01, 0.0, 255.0) : 255.0) << 16 | view.number;
  }
  if (counts.x > 0u) atomicAdd(tally[0], counts.x);
  if (counts.y > 0u) atomicAdd(tally[1], counts.y);
}
