#version 450
#extension GL_GOOGLE_include_directive : require
// Fuses a batch into one page of blocks. A thread sums every frame that sees its voxel, and then
// touches the stored voxel once.

#include "fusion.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 1) readonly buffer Surfels { uvec4 surfels[]; };
// A block's place, its frames' bits, its index in the page, and whether it is new.
layout(std430, binding = 2) readonly buffer Work { uvec4 items[]; };
// For each block, 512 distances, weights, packed colours and colour weights.
layout(std430, binding = 3) buffer Page { uint voxels[]; };

const uvec3 tenBitShifts = uvec3(0u, 10u, 20u);

void merge(uint at, bool isNew, vec2 distanceSum, vec4 colorSum) {
  uvec4 stored = uvec4(0u);
  if (!isNew) stored = uvec4(voxels[at], voxels[at + 512u], voxels[at + 1024u], voxels[at + 1536u]);
  float oldWeight = uintBitsToFloat(stored.y);
  if (distanceSum.y > 0.0) {
    float weight = oldWeight + distanceSum.y;
    stored.x = floatBitsToUint((uintBitsToFloat(stored.x) * oldWeight + distanceSum.x) / weight);
    stored.y = floatBitsToUint(weight);
  }
  float oldColorWeight = uintBitsToFloat(stored.w);
  if (colorSum.w > 0.0) {
    float weight = oldColorWeight + colorSum.w;
    vec3 old = vec3((uvec3(stored.z) >> tenBitShifts) & 1023u);
    uvec3 mean = uvec3((old * oldColorWeight + colorSum.rgb * 4.0) / weight + 0.5) << tenBitShifts;
    stored.z = mean.r | mean.g | mean.b;
    stored.w = floatBitsToUint(weight);
  }
  for (uint plane = 0u; plane < 4u; plane++) voxels[at + 512u * plane] = stored[plane];
}

void main() {
  uvec4 item = items[constants.firstWorkItem + gl_WorkGroupID.y];
  uint index = gl_GlobalInvocationID.x;
  ivec3 block = ivec3((uvec3(item.x) >> tenBitShifts) & 1023u) - 512;
  vec3 voxel = vec3(block * 8 + ivec3((uvec3(index) >> uvec3(0u, 3u, 6u)) & 7u));

  vec2 distanceSum = vec2(0.0);
  vec4 colorSum = vec4(0.0);
  for (uint frames = item.y; frames != 0u; frames &= frames - 1u) {
    uint frame = uint(findLSB(frames));
    vec3 point = views[frame].firstVoxelInCamera + views[frame].cameraFromVoxel * voxel;
    if (point.z < constants.minDepthMeters) continue;
    vec2 at = point.xy * views[frame].camera.xy / point.z + views[frame].camera.zw;
    vec2 nearest = floor(at + 0.5);
    ivec2 pixel = ivec2(clamp(nearest, vec2(-1.0), vec2(constants.size)));
    if (!isInImage(pixel)) continue;

    uvec4 surfel = surfels[frame * pixelCount() + pixelIndex(pixel)];
    vec2 weightAndScale = unpair(surfel.z);
    float ahead = uintBitsToFloat(surfel.x) - point.z + dot(unpair(surfel.y), at - nearest);
    float share = clamp(ahead * weightAndScale.y / constants.truncationMeters, -1.0, 1.0);
    distanceSum += vec2(share, 1.0) * (weightAndScale.x * min(2.0 * share + 2.0, 1.0));
    if (views[frame].hasColor != 0u) {
      vec3 levels = vec3((uvec3(surfel.w) >> uvec3(0u, 8u, 16u)) & 255u);
      colorSum += vec4(levels, 1.0) * (weightAndScale.x * (1.0 - abs(share)));
    }
  }
  bool isNew = item.w != 0u;
  if (isNew || distanceSum.y > 0.0) merge(item.z * 2048u + index, isNew, distanceSum, colorSum);
}
