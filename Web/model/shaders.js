/** The values of the shader's `coloring`. */
export const COLORINGS = ["photo", "lit", "clay", "height", "normal", "wire"];

export const MODEL_VERTEX_SHADER = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 color;
layout(location = 3) in vec2 uv;
uniform mat4 clipFromWorld, worldFromModel;
uniform float pointPixels;
// Centroids keep slivers from taking values beyond their corners under antialiasing.
centroid out vec3 place, facing, tint;
out vec2 imagePlace;
void main() {
  place = (worldFromModel * vec4(position, 1)).xyz;
  facing = mat3(worldFromModel) * normal;
  tint = color;
  imagePlace = uv;
  gl_Position = clipFromWorld * vec4(place, 1);
  gl_PointSize = clamp(pointPixels / gl_Position.w, 1.0, 48.0);
}`;

/** What drawing and picking must agree on. */
const VISIBILITY_SHADER = `
centroid in vec3 place, facing, tint;
in vec2 imagePlace;
// A point, or with w = 0 a direction.
uniform vec4 eye;
uniform mat4 gridFromWorld;
uniform usampler2D cutCells;
uniform sampler2D image;
uniform vec2 cutHeights;
uniform int cutBit;
uniform bool cuts, hidesBacks, isPoints, hasImage, hasHoles;

vec3 toEye() { return normalize(eye.xyz - place * eye.w); }

bool isCutAway() {
  if (place.y > cutHeights.y) return true;
  if (place.y <= cutHeights.x) return false;
  ivec2 cell = ivec2((gridFromWorld * vec4(place, 1)).xz);
  cell = clamp(cell, ivec2(0), textureSize(cutCells, 0) - 1);
  return (int(texelFetch(cutCells, cell, 0).r) & cutBit) != 0;
}

vec3 visibleColor() {
  vec4 texel = hasImage ? texture(image, imagePlace) : vec4(1);
  if (isPoints && distance(gl_PointCoord, vec2(0.5)) > 0.56) discard;
  if (hasHoles && texel.a < 0.5) discard;
  if (hidesBacks && dot(facing, toEye()) < -0.1) discard;
  if (cuts && isCutAway()) discard;
  return tint * texel.rgb;
}`;

export const MODEL_FRAGMENT_SHADER = `${VISIBILITY_SHADER}
uniform int coloring;
uniform vec2 heights;
uniform vec4 lamp, paint;
uniform bool clashes;
out vec4 pixel;

vec3 heightColor(float share) {
  vec3 stops[5] = vec3[](vec3(0.25, 0.22, 0.62), vec3(0.15, 0.55, 0.8), vec3(0.25, 0.78, 0.55),
    vec3(0.95, 0.85, 0.3), vec3(0.95, 0.4, 0.25));
  float at = clamp(share, 0.0, 0.999) * 4.0;
  return mix(stops[int(at)], stops[int(at) + 1], fract(at));
}

void main() {
  vec3 ofFace = cross(dFdx(place), dFdy(place));
  vec3 color = visibleColor() * paint.rgb;
  vec3 normal = dot(facing, facing) > 0.0 ? facing : ofFace;
  normal = dot(normal, normal) > 0.0 ? normalize(normal) : toEye();
  if (dot(normal, toEye()) < 0.0 && (isPoints || dot(normal, ofFace) < 0.0)) normal = -normal;
  float light = 0.36 + 0.5 * max(dot(normal, lamp.xyz), 0.0) + 0.2 * abs(dot(normal, toEye()));
  if (coloring == 1) color *= 0.2 + 0.85 * light;
  if (coloring == 2) color = vec3(0.886, 0.867, 0.831) * light;
  if (coloring == 3) color = heightColor((place.y - heights.x) / heights.y) * (0.35 + 0.7 * light);
  if (coloring == 4) color = normal * 0.5 + 0.5;
  if (clashes) color = mix(color, vec3(0.95, 0.16, 0.1), 0.5);
  pixel = coloring == 5 ? vec4(0.02, 0.04, 0.08, 0.3) : vec4(color, 1);
}`;

export const PICK_FRAGMENT_SHADER = `${VISIBILITY_SHADER}
uniform int identity;
out uvec4 pixel;
void main() {
  visibleColor();
  pixel = uvec4(floatBitsToUint(place), identity);
}`;

/** A soft shadow under a piece of furniture. */
export const SHADOW_VERTEX_SHADER = `
uniform mat4 clipFromBox;
uniform vec2 halfSize;
out vec2 place;
void main() {
  place = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * (halfSize + 0.12);
  gl_Position = clipFromBox * vec4(place.x, 0.008, place.y, 1);
}`;

export const SHADOW_FRAGMENT_SHADER = `
uniform vec2 halfSize;
uniform float darkness;
in vec2 place;
out vec4 pixel;
void main() {
  vec2 beyond = abs(place) - halfSize + 0.05;
  float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - 0.05;
  pixel = vec4(0, 0, 0, darkness * (1.0 - smoothstep(-0.2, 0.12, outside)));
}`;
