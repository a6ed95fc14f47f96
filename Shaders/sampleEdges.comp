#version 450
#extension GL_GOOGLE_include_directive : require
// Copies each voxel of one page to the crossed edges that it ends. An edge's other end may lie in
// a page that cannot be bound at the same time.

#include "surface.glsl"

layout(std430, binding = 3) readonly buffer Page { uint voxels[]; };
// For each vertex, its edge's two voxels: distance, packed colour and colour weight.
layout(std430, binding = 4) writeonly buffer Ends { uint ends[]; };

void copyVoxel(uint x, uint end) {
  uint at = 2048u * gl_WorkGroupID.x + 8u * ownRow() + x;
  ends[3u * end] = voxels[at];
  ends[3u * end + 1u] = voxels[at + 1024u];
  ends[3u * end + 2u] = voxels[at + 1536u];
}

void main() {
  int slot = int(ownSlot());
  for (uint x = 0u; x < 8u; x++) {
    uvec3 voxel = ownVoxel(x);
    for (uint axis = 0u; axis < 3u; axis++) {
      if (isCrossed(slot, axis, voxel)) copyVoxel(x, 2u * vertexOn(slot, axis, voxel));
      int owner = voxel[axis] == 0u ? blocks[slot].before[axis] : slot;
      uvec3 previous = (voxel - cubeCorner(1u << axis)) & 7u;
      if (isCrossed(owner, axis, previous)) copyVoxel(x, 2u * vertexOn(owner, axis, previous) + 1u);
    }
  }
}
