#version 450
#extension GL_GOOGLE_include_directive : require
// Places and colours each block's vertices, and joins them into triangles.

#include "surface.glsl"

layout(std430, binding = 3) readonly buffer Cases { uint cases[]; };
layout(std430, binding = 4) readonly buffer Ends { uint ends[]; };
// A position, and an RGBA colour that is zero where no photograph saw it.
layout(std430, binding = 5) writeonly buffer Vertices { uvec4 vertices[]; };
layout(std430, binding = 6) writeonly buffer Corners { uint triangleCorners[]; };

// An end's red, green and blue times its weight, and that weight.
vec4 weightedColor(uint end, float share) {
  vec3 levels = vec3((uvec3(ends[3u * end + 1u]) >> uvec3(0u, 10u, 20u)) & 1023u) / 4.0;
  return vec4(levels, 1.0) * (uintBitsToFloat(ends[3u * end + 2u]) * share);
}

void writeVertex(uint vertex, uint axis, uvec3 voxel) {
  float from = uintBitsToFloat(ends[6u * vertex]);
  float to = uintBitsToFloat(ends[6u * vertex + 3u]);
  float share = clamp(from / (from - to), constants.minEdgeShare, 1.0 - constants.minEdgeShare);
  vec3 start = vec3(8 * blocks[ownSlot()].cell.xyz + ivec3(voxel));
  vec3 position = (start + (vec3(cubeCorner(1u << axis)) * share + 0.5)) * constants.voxelMeters;
  vec4 sum = weightedColor(2u * vertex, 1.0 - share) + weightedColor(2u * vertex + 1u, share);
  uint color = sum.w > 0.0 ? packUnorm4x8(vec4(sum.rgb / sum.w / 255.0, 1.0)) : 0u;
  vertices[vertex] = uvec4(floatBitsToUint(position), color);
}

void main() {
  int slot = int(ownSlot());
  uint corners[8];
  for (uint corner = 0u; corner < 8u; corner++) corners[corner] = signsAtCorner(corner);
  uint next = 3u * (starts[slot].y + rows[slot].firstTriangle[ownRow()]);
  for (uint x = 0u; x < 8u; x++) {
    uvec3 voxel = ownVoxel(x);
    for (uint axis = 0u; axis < 3u; axis++) {
      if (isCrossed(slot, axis, voxel)) writeVertex(vertexOn(slot, axis, voxel), axis, voxel);
    }
    uint entry = 16u * cubeCase(corners, x);
    for (uint index = 1u; index <= cases[entry]; index++) {
      uint edge = cases[entry + index];
      uvec3 start = voxel + cubeCorner(edge / 3u);
      triangleCorners[next++] = vertexOn(slotOf(start), edge % 3u, start);
    }
  }
}
