// What the kernels that extract a mesh share. A workgroup handles one block, and a thread one row
// of eight voxels along x. SurfaceExtractor.swift runs them, and BlockSurface.swift is their twin.

layout(local_size_x = 64) in;

struct Block {
  // The slots of this block and of those after it, numbered like a cube's corners; -1 if absent.
  int after[8];
  // The slot of the block before it along each axis.
  ivec4 before;
  ivec4 cell;
};

layout(std430, binding = 0) readonly buffer Blocks { Block blocks[]; };

// For each row of a block.
struct Rows {
  // Eight bits for the voxels that were observed, then eight for those behind the surface.
  uint signs[64];
  // By axis: eight bits for the crossed edges, then the number in the block of the first's vertex.
  uint edges[3][64];
  uint firstTriangle[64];
};

layout(std430, binding = 1) buffer Surface { Rows rows[]; };
// For each block: at first its counts of vertices and triangles, and later the first of each.
layout(std430, binding = 2) buffer Starts { uvec2 starts[]; };

layout(push_constant) uniform Constants {
  uint firstSlot;
  float voxelMeters;
  float emptySpaceDistance;
  float minEdgeShare;
} constants;

uint ownSlot() { return constants.firstSlot + gl_WorkGroupID.x; }

uint ownRow() { return gl_LocalInvocationID.x; }

uvec3 ownVoxel(uint x) { return uvec3(x, ownRow() & 7u, ownRow() >> 3); }

uvec3 cubeCorner(uint corner) { return (uvec3(corner) >> uvec3(0u, 1u, 2u)) & 1u; }

// For a voxel from 0 to 8 on each axis: the block that holds it, and its row there.
int slotOf(uvec3 voxel) {
  uvec3 beyond = voxel >> 3;
  return blocks[ownSlot()].after[beyond.x | (beyond.y << 1) | (beyond.z << 2)];
}

uint rowOf(uvec3 voxel) { return (voxel.y & 7u) | ((voxel.z & 7u) << 3); }

uint signsAt(uvec3 voxel) {
  int slot = slotOf(voxel);
  return slot < 0 ? 0u : rows[slot].signs[rowOf(voxel)];
}

// The signs at one corner of each of this row's cubes.
uint signsAtCorner(uint corner) {
  uvec3 voxel = ownVoxel(0u) + cubeCorner(corner & 6u);
  if ((corner & 1u) == 0u) return signsAt(voxel);
  return ((signsAt(voxel) >> 1) & 0x7F7Fu) | ((signsAt(voxel + uvec3(8u, 0u, 0u)) & 0x101u) << 7);
}

// A cube's marching-cubes case, or zero unless all its corners were observed.
uint cubeCase(uint corners[8], uint x) {
  uint observed = 1u;
  uint inside = 0u;
  for (uint corner = 0u; corner < 8u; corner++) {
    observed &= corners[corner] >> x;
    inside |= ((corners[corner] >> (8u + x)) & 1u) << corner;
  }
  return observed * inside;
}

bool isCrossed(int slot, uint axis, uvec3 voxel) {
  return slot >= 0 && ((rows[slot].edges[axis][rowOf(voxel)] >> (voxel.x & 7u)) & 1u) != 0u;
}

// The number of the vertex on a crossed edge.
uint vertexOn(int slot, uint axis, uvec3 voxel) {
  uint edges = rows[slot].edges[axis][rowOf(voxel)];
  return starts[slot].x + (edges >> 8) + uint(bitCount(edges & ((1u << (voxel.x & 7u)) - 1u)));
}
