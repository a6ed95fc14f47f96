/** The pictures of docs/filters.md. `depth` holds the bits of metres and of confidence. */
const PICTURES_SHADER = `
uniform usampler2D depth;
uniform sampler2D photograph;
uniform float rangeMeters, mixFactor;
uniform int colorFilter;
uniform bool isGray;

vec3 depthColor(float meters) {
  if (meters <= 0.0) return vec3(0);
  float share = min(meters / rangeMeters, 1.0);
  return isGray ? vec3(share) : clamp(1.5 - abs(4.0 * share - vec3(3, 2, 1)), 0.0, 1.0);
}

vec3 filtered(vec3 color, float meters) {
  if (colorFilter == 1) return color * vec3(1, 0, 1);
  return colorFilter == 2 ? mix(color, depthColor(meters), mixFactor) : color;
}`;

/** `panel` is 0 for the photograph, 1 for depth and 2 for confidence. */
export const PANEL_SHADER = `${PICTURES_SHADER}
uniform int panel;
uniform vec2 down;
in vec2 corner;
out vec4 pixel;
void main() {
  vec2 place = (corner.x * vec2(down.y, -down.x) - corner.y * down) * 0.5 + 0.5;
  ivec2 size = textureSize(depth, 0);
  ivec2 at = clamp(ivec2(place * vec2(size)), ivec2(0), size - 1);
  vec2 reading = uintBitsToFloat(texelFetch(depth, at, 0).xy);
  vec3 color = filtered(texture(photograph, place).rgb, reading.x);
  if (panel == 1) color = depthColor(reading.x);
  if (panel == 2) color = vec3(equal(vec3(reading.y), vec3(0, 1, 2)));
  pixel = vec4(color, 1);
}`;

/** Unprojects a reading for each vertex. The photograph may be of another moment than the depth. */
export const FRAME_VERTEX_SHADER = `${PICTURES_SHADER}
uniform mat4 clipFromCamera, photographFromCamera;
// Focal lengths and principal points, in widths and heights from the picture's corner.
uniform vec4 lens, photographLens;
uniform float minLevel, maxMeters, pixelsPerRadian;
uniform bool hasPhotograph;
out vec3 tint;
void main() {
  ivec2 size = textureSize(depth, 0), at = ivec2(gl_VertexID % size.x, gl_VertexID / size.x);
  vec2 reading = uintBitsToFloat(texelFetch(depth, at, 0).xy);
  vec4 point = vec4(vec3(((vec2(at) + 0.5) / vec2(size) - lens.zw) / lens.xy, 1) * reading.x, 1);
  vec3 seen = (photographFromCamera * point).xyz;
  vec2 place = seen.xy / seen.z * photographLens.xy + photographLens.zw;
  bool isSeen = seen.z > 0.0 && place == clamp(place, 0.0, 1.0);
  tint = filtered(isSeen ? textureLod(photograph, place, 0.0).rgb : vec3(0.45), reading.x);
  if (!hasPhotograph) tint = depthColor(reading.x);
  bool isTrusted = reading.x > 0.0 && reading.x < maxMeters && reading.y >= minLevel;
  gl_Position = isTrusted ? clipFromCamera * point : vec4(0, 0, 2, 1);
  float spacing = reading.x / (lens.x * float(size.x));
  gl_PointSize = clamp(1.4 * spacing * pixelsPerRadian / gl_Position.w, 1.0, 32.0);
}`;

export const FRAME_FRAGMENT_SHADER = `
in vec3 tint;
out vec4 pixel;
void main() { pixel = vec4(tint, 1); }`;
