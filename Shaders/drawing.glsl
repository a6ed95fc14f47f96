// What the viewfinder's shaders share. Projection.swift writes this layout.

layout(push_constant) uniform Projection {
  // The rows of the matrix from the world to clip space.
  vec4 x, y, z, w;
  // From a place in clip space, as (x, y, 1), to a column and a row of the picture.
  vec4 column, row;
  ivec2 pictureSize;
  // A point's size in pixels at a depth of one metre.
  float pointPixels;
  // How strongly the picture is hatched, which shows wherever no mesh covers it.
  float hatching;
} projection;
