// swift-format-ignore-file
// Made by scripts/embed_web.py from Web/. Edit that.

enum PageTemplate {
  static let beforeData = ##"""
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Scanloom</title>
<style>
:root {
color-scheme: dark;
--back: #14171c;
--panel: #1c2027;
--raised: #2a303a;
--line: #333a46;
--text: #e9ecf1;
--faint: #9aa4b2;
--accent: #5fb4ff;
--glass: #14171cc9;
accent-color: var(--accent);
}
* { box-sizing: border-box; margin: 0; }
[hidden],
body:not([data-tab="player"]) .player,
body:not([data-tab="model"]) .model,
body:not([data-tab="model"][data-view="walk"]) .walk { display: none !important; }
body {
position: fixed; inset: 0; display: grid;
grid-template: "header header" auto "main aside" minmax(0, 1fr) "footer aside" auto
/ minmax(0, 1fr) 288px;
background: var(--panel); color: var(--text);
font: 14px/1.4 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
font-variant-numeric: tabular-nums; -webkit-tap-highlight-color: transparent;
}
#cover {
position: fixed; inset: 0; z-index: 9; display: grid; place-content: center; padding: 15%;
background: var(--back); font-size: 17px; text-align: center;
}
header, footer { display: flex; align-items: center; gap: 10px; padding: 9px 16px; }
header { grid-area: header; border-bottom: 1px solid var(--line); }
footer { grid-area: footer; justify-content: center; border-top: 1px solid var(--line); }
#heading { flex: 1; min-width: 0; }
h1, #summary, #piece-name { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
h1 { font-size: 16px; font-weight: 600; }
#summary, .small, #clock, .slider output { color: var(--faint); font-size: 12.5px; }
#tabs { min-width: 256px; }
#settings { display: none; }
#scrubber { flex: 1; min-width: 0; }
#clock { min-width: 9.5em; text-align: right; white-space: nowrap; }
#transport { width: 44px; }
#transport::after {
content: ""; width: 13px; height: 14px; background: currentColor; pointer-events: none;
clip-path: polygon(10% 0, 100% 50%, 10% 100%);
}
#transport:has(:checked)::after { clip-path: path("M1 0h4v14h-4zM8 0h4v14h-4z"); }
aside { grid-area: aside; padding: 4px 16px 16px; border-left: 1px solid var(--line); overflow-y: auto; }
section, #piece { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; }
h2 {
margin-top: 12px; color: var(--faint); font-size: 11px; font-weight: 600;
letter-spacing: 0.07em; text-transform: uppercase;
}
#piece { padding: 12px; border: 1px solid var(--line); border-radius: 10px; }
#note { margin-top: 18px; padding-top: 12px; border-top: 1px solid var(--line); }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 8px; }
button, .toggle, .segments label {
position: relative; display: flex; align-items: center; justify-content: center;
min-height: 34px; padding: 0 12px; border: 0; border-radius: 8px; background: var(--raised);
color: inherit; font: inherit; white-space: nowrap; cursor: pointer; user-select: none;
-webkit-user-select: none; touch-action: manipulation;
}
.segments { display: flex; padding: 3px; border-radius: 10px; background: var(--back); }
.segments label { flex: auto; min-height: 30px; background: none; color: var(--faint); }
aside .segments label, .pair button { padding: 0 6px; }
.segments input, .toggle input {
position: absolute; inset: 0; width: 100%; height: 100%; opacity: 0; cursor: inherit;
}
.segments label:has(:checked) { background: #39424f; color: var(--text); }
.toggle:has(:checked) { background: var(--accent); color: #06192b; }
:is(.toggle, .segments label):has(:focus-visible), :focus-visible { outline: 2px solid var(--accent); }
.slider { display: grid; grid-template-columns: 1fr auto; align-items: baseline; }
.slider input { grid-column: span 2; width: 100%; height: 24px; }
.switch { display: flex; align-items: center; justify-content: space-between; min-height: 28px; }
.switch [type="checkbox"] {
appearance: none; width: 36px; height: 20px; border-radius: 10px; cursor: pointer;
background: radial-gradient(circle, #fff 7px, #0000 8px) left / 20px no-repeat #47505e;
}
.switch :checked { background-color: var(--accent); background-position: right; }
[type="number"] {
width: 76px; padding: 4px 6px; border: 1px solid var(--line); border-radius: 6px;
background: var(--back); color: inherit; font: inherit;
}
main { grid-area: main; position: relative; display: flex; overflow: hidden; background: var(--back); }
#canvas, #ruler { position: absolute; inset: 0; width: 100%; height: 100%; pointer-events: none; }
#stage { position: relative; flex: 1; overflow: hidden; cursor: grab; touch-action: none; }
body[data-tab="model"]:has(#measures:checked) #stage { cursor: crosshair; }
body.is-dropping main::after {
content: "Drop to place it"; position: absolute; inset: 12px; display: grid; place-content: center;
border: 2px dashed var(--accent); border-radius: 14px; background: var(--glass); font-size: 18px;
pointer-events: none;
}
#ruler { fill: #fff; stroke: #ffc233; stroke-width: 2.5; }
#hint, #place, #length, #message, #panels span {
position: absolute; padding: 3px 9px; border-radius: 7px; background: var(--glass);
font-size: 12px; pointer-events: none; user-select: none; -webkit-user-select: none;
}
#hint { bottom: 10px; left: 10px; max-width: calc(100% - 20px); color: var(--faint); }
#place { top: 10px; left: 10px; }
#length {
translate: -50% -140%; background: #ffc233; color: #241a00; font-size: 14px; font-weight: 600;
white-space: nowrap;
}
#message {
top: 14px; left: 50%; translate: -50%; width: max-content; max-width: min(92%, 560px);
padding: 10px 14px; border: 1px solid #ffc233; background: var(--panel); font-size: 14px;
overflow-wrap: anywhere;
}
#pad {
position: absolute; right: 12px; bottom: 44px; display: grid; gap: 4px;
grid-template: repeat(2, 46px) / repeat(3, 46px);
}
#pad button { grid-row: 2; background: var(--glass); font-size: 18px; touch-action: none; }
#pad :first-child { grid-area: 1 / 2; }
#plan { position: absolute; width: 100%; height: 100%; object-fit: contain; background: #fff; }
body:not(:has(#shows-plan:checked)) #plan { display: none; }
#panels { display: flex; flex-direction: column; justify-content: center; gap: 8px; padding: 8px; }
#panels button {
flex: none; width: min(24vw, (100vh - 150px) / 3 * var(--aspect)); min-height: 0; padding: 0;
aspect-ratio: var(--aspect); border-radius: 0; background: none; cursor: zoom-in;
}
#panels span { bottom: 5px; left: 5px; }
#panels [aria-pressed="true"] {
position: absolute; inset: 0; width: 100%; height: 100%; aspect-ratio: auto; cursor: zoom-out;
}
main:has([aria-pressed="true"]) :is(#stage, [aria-pressed="false"]) { display: none; }
@media (hover: hover) {
aside button:hover, .toggle:hover { filter: brightness(1.2); }
.segments label:hover { color: var(--text); }
}
@media (pointer: coarse) {
button, .toggle, .switch { min-height: 42px; }
.segments label, .slider input { min-height: 36px; }
}
@media (max-width: 720px) {
body { grid-template: "header" auto "main" minmax(0, 1fr) "footer" auto "aside" auto / 100%; }
header, footer { gap: 8px; padding: 8px 10px; }
#tabs { min-width: 0; }
#settings { display: flex; }
.toggle, .segments label { padding: 0 9px; font-size: 13px; }
footer.model { flex-wrap: wrap; gap: 5px; padding-inline: 6px; }
footer .segments { flex: 1; }
footer .segments label { padding: 0 4px; }
footer.model .toggle { padding: 0 7px; }
aside { max-height: 38vh; border-top: 1px solid var(--line); border-left: 0; }
body:not(:has(#shows-settings:checked)) aside { display: none; }
main { flex-direction: column; }
#panels { flex-direction: row; gap: 6px; }
#panels button:not([aria-pressed="true"]) { width: min((100vw - 28px) / 3, 18vh * var(--aspect)); }
#panels span { bottom: 2px; left: 2px; padding: 1px 5px; font-size: 10.5px; }
}
</style>
</head>
<body aria-busy="true">
<p id="cover" role="status">Opening the scan…<noscript><br>This page needs JavaScript.</noscript></p>
<header>
<div id="heading"><h1 id="title"></h1><p id="summary"></p></div>
<div id="tabs" class="segments" role="radiogroup" aria-label="Show" hidden>
<label><input type="radio" name="tab" value="player" checked>Frames</label>
<label><input type="radio" name="tab" value="model">Cloud</label>
</div>
<label id="settings" class="toggle"><input type="checkbox" id="shows-settings">Settings</label>
</header>
<main>
<canvas id="canvas"></canvas>
<div id="stage">
<svg id="ruler" class="model" aria-hidden="true"><line/><circle r="5"/><circle r="5"/></svg>
<output id="length" class="model" hidden></output>
<p id="hint"></p>
<output id="place" class="walk"></output>
</div>
<div id="panels" class="player">
<button id="photograph" aria-pressed="false"><span>Photograph</span></button>
<button id="depth" aria-pressed="false"><span>Depth</span></button>
<button id="confidence" aria-pressed="false"><span>Confidence</span></button>
</div>
<div id="pad" class="walk">
<button data-key="KeyW" aria-label="Step forward">↑</button>
<button data-key="KeyA" aria-label="Step left">←</button>
<button data-key="KeyS" aria-label="Step back">↓</button>
<button data-key="KeyD" aria-label="Step right">→</button>
</div>
<img id="plan" class="model" alt="Floor plan">
<p id="message" role="alert" hidden></p>
</main>
<footer class="player">
<label id="transport" class="toggle"><input type="checkbox" id="plays" aria-label="Play"></label>
<input type="range" id="scrubber" min="0" value="0" aria-label="Frame">
<output id="clock"></output>
</footer>
<footer class="model">
<div class="segments" role="radiogroup" aria-label="View">
<label><input type="radio" name="view" value="orbit" checked>Orbit</label>
<label class="room"><input type="radio" name="view" value="dollhouse">Doll’s house</label>
<label><input type="radio" name="view" value="top">Top</label>
<label class="room"><input type="radio" name="view" value="walk">Walk</label>
</div>
<label class="toggle"><input type="checkbox" id="measures">Measure</label>
<label id="plan-switch" class="toggle" hidden><input type="checkbox" id="shows-plan">Plan</label>
</footer>
<aside>
<section class="player">
<h2>Pictures</h2>
<div class="segments" role="radiogroup" aria-label="Filter">
<label><input type="radio" name="filter" value="0" checked>Photo</label>
<label><input type="radio" name="filter" value="1">Rosy</label>
<label><input type="radio" name="filter" value="2">Mix</label>
</div>
<label class="slider">Mix factor<output></output>
<input type="range" id="mix" min="0" max="1" step="0.05" value="0.5"></label>
<div class="segments" role="radiogroup" aria-label="Depth colours">
<label><input type="radio" name="palette" value="jet" checked>Jet depth</label>
<label><input type="radio" name="palette" value="gray">Grey depth</label>
</div>
<label class="slider">Depth range<output></output>
<input type="range" id="range" min="0.5" max="10" step="0.5" value="2.5" data-unit=" m"></label>
<h2>Least confidence</h2>
<div class="segments" role="radiogroup" aria-label="Least confidence">
<label><input type="radio" name="level" value="0">Low</label>
<label><input type="radio" name="level" value="1">Medium</label>
<label><input type="radio" name="level" value="2">High</label>
</div>
<h2>Upsampling</h2>
<div class="segments" role="radiogroup" aria-label="Upsampling">
<label><input type="radio" name="upsampling" value="1" checked>Off</label>
<label><input type="radio" name="upsampling" value="2">2×</label>
<label><input type="radio" name="upsampling" value="4">4×</label>
</div>
<h2>Motion</h2>
<label class="slider">Depth rate<output></output>
<input type="range" id="rate" min="1" max="30" value="30" data-unit=" a second"
data-max="Every frame"></label>
<label class="switch">Smooth depth over time<input type="checkbox" id="smooths"></label>
<label class="switch">Sway the camera<input type="checkbox" id="sways"></label>
</section>
<section class="model">
<h2>Colour</h2>
<div class="segments" role="radiogroup" aria-label="Colour">
<label class="colored"><input type="radio" name="coloring" value="photo" checked>Photo</label>
<label><input type="radio" name="coloring" value="clay">Clay</label>
<label><input type="radio" name="coloring" value="height">Height</label>
<label><input type="radio" name="coloring" value="normal">Normal</label>
</div>
<label class="slider cloud">Point size<output></output>
<input type="range" id="point-size" min="0.2" max="4" step="0.1" value="1" data-unit="×"></label>
<label class="switch mesh">Wireframe<input type="checkbox" id="wireframe"></label>
<label class="switch path">Camera’s path<input type="checkbox" id="shows-path" checked></label>
<button id="reset">Reset the view</button>
<h2>Furniture</h2>
<div id="piece" hidden>
<p id="piece-name"></p>
<label class="slider">Turn<output></output>
<input type="range" id="turn" min="-180" max="180" value="0" data-unit="°"></label>
<label class="switch">Height in metres
<input type="number" id="piece-height" min="0.001" max="100" step="any"></label>
<button id="remove">Remove</button>
</div>
<p class="small">Drop a GLB, OBJ, PLY or STL file on the page, then drag it over the floor.</p>
<div class="pair">
<button id="add">Add a model…</button>
<button id="save">Save as GLB</button>
</div>
<input type="file" id="chooser" multiple hidden>
</section>
<p id="note" class="small" hidden></p>
</aside>

"""##

  static let afterData = ##"""
<script type="module">
function element(id) {
return  (document.getElementById(id));
}
function input(id) {
return  (element(id));
}
function elements(selector) {
return  ([...document.querySelectorAll(selector)]);
}
function choice(name) {
return  (elements(`[name=${name}]:checked`)[0]).value;
}
function choose(name, value) {
const [radio] = elements(`[name=${name}][value="${value}"]`);
(radio).checked = true;
}
function onChoice(name, action) {
for (const radio of elements(`[name=${name}]`)) radio.addEventListener("input", action);
}
function labelSliders() {
for (const label of elements(".slider")) {
const { value, max, dataset } =  (label.lastElementChild);
const text = (value === max && dataset.max) || value + (dataset.unit ?? "");
label.children[0].textContent = text;
}
}
function isForControl(event) {
const type = event.target instanceof HTMLInputElement ? event.target.type : "";
const isSliding = type === "range" && event.code.startsWith("Arrow");
return event.ctrlKey || event.metaKey || event.altKey || type === "number" || isSliding;
}
const isTouchScreen = matchMedia("(pointer: coarse)").matches;
let messageTimer = 0;
function tell(text) {
const message = element("message");
message.textContent = text;
message.hidden = false;
clearTimeout(messageTimer);
messageTimer = setTimeout(() => (message.hidden = true), 9000);
}
function causeOf(error) {
return error instanceof Error ? error.message : String(error);
}
class Block {
constructor(script) {
const text = script.textContent ?? "";
const lineEnd = text.indexOf("\n");
this.description = JSON.parse(text.slice(0, lineEnd));
this.base64 = text.slice(lineEnd + 1);
script.remove();
}
bytes([start, end]) {
const digits = this.base64.slice(4 * Math.floor(start / 3), 4 * Math.ceil(end / 3));
return decodeBase64(digits).subarray(start % 3, (start % 3) + end - start);
}
async table({ range, rows, columns, step }, Type, offset = []) {
const inflater = new (Reflect.get(window, "DecompressionStream"))("deflate");
const stream = new Response(this.bytes(range)).body?.pipeThrough(inflater);
const packed = new Uint8Array(await new Response(stream).arrayBuffer());
const values = new Type(rows * columns);
for (let column = 0, at = 0; column < columns; column++) {
const base = offset[column] ?? 0;
for (let index = column, whole = 0; index < values.length; index += columns) {
let code = 0;
for (let shift = 0, byte = 128; byte > 127; shift += 7) {
byte = packed[at++];
code |= (byte & 127) << shift;
}
whole += (code >>> 1) ^ -(code & 1);
values[index] = whole * step + base;
}
}
return values;
}
}
function takeBlocks(kind) {
return elements(`script.${kind}`).map((script) => new Block(script));
}
function decodeBase64(digits) {
const text = atob(digits);
const bytes = new Uint8Array(text.length);
for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
return bytes;
}
function decodeImage(bytes) {
return createImageBitmap(new Blob([bytes]), {
premultiplyAlpha: "none",
colorSpaceConversion: "none",
});
}
function unpackParts(block) {
return Promise.all(block.description.parts.map(async (part) => ({
positions: await block.table(part.positions, Float32Array, part.offset),
normals: part.normals && (await block.table(part.normals, Float32Array)),
colors: part.colors && (await block.table(part.colors, Uint8Array)),
uvs: part.uvs && (await block.table(part.uvs, Float32Array)),
indices: part.indices && (await block.table(part.indices, Uint32Array)),
image: part.image && (await partImage(block.bytes(part.image.range), true)),
})));
}
async function partImage(bytes, usesAlpha) {
const type = bytes[0] === 0xff ? "image/jpeg" : "image/png";
const hasHoles = usesAlpha && type === "image/png";
return { bytes, type, hasHoles, bitmap: await decodeImage(bytes) };
}
function vectorAt(values, row) {
return [values[3 * row], values[3 * row + 1], values[3 * row + 2]];
}
function fanTriangles(corners) {
return corners.slice(2).flatMap((corner, index) => [corners[0], corners[index + 1], corner]);
}
function boundsOf(parts) {
const [min, max] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
for (const { positions } of parts) {
for (let index = 0; index < positions.length; index++) {
min[index % 3] = Math.min(min[index % 3], positions[index]);
max[index % 3] = Math.max(max[index % 3], positions[index]);
}
}
return  ({ min, max });
}
function isTiled({ uvs }) {
return uvs?.some((value) => value < -0.001 || value > 1.001) ?? false;
}
function describeParts(parts) {
const count = parts.reduce((sum, part) => sum + (part.indices ?? part.positions).length / 3, 0);
return counting(count, parts[0].indices ? "triangle" : "point");
}
function counting(count, noun) {
return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
const SHADER_HEADER = `#version 300 es
precision highp float; precision highp int;
precision highp sampler2D; precision highp usampler2D;
`;
const QUAD_SHADER = `
out vec2 corner;
void main() {
corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
gl_Position = vec4(corner, 0, 1);
}`;
class Program {
constructor(gl, vertexSource, fragmentSource) {
const program =  (gl.createProgram());
const logs = [vertexSource, fragmentSource].map((source, index) => {
const type = index === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER;
const shader =  (gl.createShader(type));
gl.shaderSource(shader, SHADER_HEADER + source);
gl.compileShader(shader);
gl.attachShader(program, shader);
return gl.getShaderInfoLog(shader);
});
gl.linkProgram(program);
if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
throw new Error(logs.join("") + gl.getProgramInfoLog(program));
}
this.gl = gl;
this.program = program;
this.setters = new Map();
this.textureCount = 0;
for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
const { name, type } =  (gl.getActiveUniform(program, index));
this.setters.set(name, this.setter(gl.getUniformLocation(program, name), type));
}
}
setter(at, type) {
const { gl } = this;
switch (type) {
case gl.FLOAT: return (value) => gl.uniform1f(at, value);
case gl.FLOAT_VEC2: return (value) => gl.uniform2fv(at, value);
case gl.FLOAT_VEC4: return (value) => gl.uniform4fv(at, value);
case gl.FLOAT_MAT4: return (value) => gl.uniformMatrix4fv(at, false, value);
case gl.INT: case gl.BOOL: return (value) => gl.uniform1i(at, Number(value));
}
const unit = this.textureCount++;
return (texture) => {
gl.activeTexture(gl.TEXTURE0 + unit);
gl.bindTexture(gl.TEXTURE_2D, texture);
gl.uniform1i(at, unit);
};
}
use(uniforms) {
this.gl.useProgram(this.program);
for (const [name, value] of Object.entries(uniforms)) this.setters.get(name)?.(value);
}
run(uniforms, mode = this.gl.TRIANGLE_STRIP, count = 4) {
this.use(uniforms);
this.gl.bindVertexArray(null);
this.gl.drawArrays(mode, 0, count);
}
}
function newTexture(gl, isPicture, wrap = gl.CLAMP_TO_EDGE) {
const texture =  (gl.createTexture());
const [shrink, grow] = isPicture
? [gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR] : [gl.NEAREST, gl.NEAREST];
gl.bindTexture(gl.TEXTURE_2D, texture);
gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, shrink);
gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, grow);
gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wrap);
gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wrap);
return texture;
}
function uploadPicture(gl, texture, picture = new ImageData(1, 1)) {
gl.bindTexture(gl.TEXTURE_2D, texture);
gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, picture);
gl.generateMipmap(gl.TEXTURE_2D);
return texture;
}
class WordTarget {
constructor(gl, width, height) {
this.gl = gl;
this.width = width;
this.height = height;
this.texture = newTexture(gl, false);
gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32UI, width, height);
this.framebuffer = gl.createFramebuffer();
gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.texture, 0);
}
bind() {
this.gl.bindFramebuffer(this.gl.FRAMEBUFFER, this.framebuffer);
this.gl.viewport(0, 0, this.width, this.height);
}
dispose() {
this.gl.deleteFramebuffer(this.framebuffer);
this.gl.deleteTexture(this.texture);
}
}
function beginPicture(gl) {
const canvas =  (gl.canvas);
const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
Math.max(Math.round(side * pixelRatio()), 1));
if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
gl.bindFramebuffer(gl.FRAMEBUFFER, null);
gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
}
function pixelRatio() {
return Math.min(devicePixelRatio, 2);
}
function drawUnder(gl, box) {
const whole =  (gl.canvas).getBoundingClientRect();
const [x, y, width, height] =
[box.left - whole.left, whole.bottom - box.bottom, box.width, box.height]
.map((length) => Math.round(length * pixelRatio()));
gl.bindFramebuffer(gl.FRAMEBUFFER, null);
gl.viewport(x, y, width, height);
}
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
function clamp(value, low, high) {
return Math.min(Math.max(value, low), high);
}
function plus(a, b, times = 1) {
return [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
}
function minus(a, b) {
return plus(a, b, -1);
}
function midpoint(a, b) {
return plus(a, minus(b, a), 0.5);
}
function dot(a, b) {
return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
function cross(a, b) {
return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}
function distanceBetween(a, b) {
const difference = minus(a, b);
return Math.sqrt(dot(difference, difference));
}
function transform(matrix, [x, y, z, w = 1]) {
return [0, 1, 2, 3].map((row) =>
matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row] * w);
}
function multiply(outer, inner) {
return [0, 4, 8, 12].flatMap((start) => transform(outer, inner.slice(start, start + 4)));
}
function fromAxes(axes, place) {
return [...axes.flatMap((axis) => [...axis, 0]), ...place, 1];
}
function columnsOf(matrix) {
return [0, 4, 8, 12].map((start) => matrix.slice(start, start + 3));
}
function invertPose(pose) {
const [x, y, z, place] = columnsOf(pose);
const rows = [0, 1, 2].map((row) => [x[row], y[row], z[row]]);
return fromAxes(rows, [-dot(x, place), -dot(y, place), -dot(z, place)]);
}
class Shot {
constructor({ eye, axes, focal, near, far, isFlat = false }, { width, height }) {
this.eye = eye;
this.axes = axes;
this.focal = focal;
this.isFlat = isFlat;
this.width = width;
this.height = height;
const depthRows = isFlat
? [0, 0, -1 / far, 0, 0, 0, 0, 1]
: [0, 0, (far + near) / (near - far), -1, 0, 0, (2 * far * near) / (near - far), 0];
const projection = [(focal * height) / width, 0, 0, 0, 0, focal, 0, 0, ...depthRows];
this.clipFromWorld = multiply(projection, invertPose(fromAxes(axes, eye)));
}
project(point) {
const [x, y, , w] = transform(this.clipFromWorld, point);
return w > 0 ? [((1 + x / w) * this.width) / 2, ((1 - y / w) * this.height) / 2] : null;
}
pointOnLevel(x, y, planeY) {
const [right, up, back] = this.axes;
const unit = 2 / (this.height * this.focal);
const across = plus([0, 0, 0], right, (x - this.width / 2) * unit);
const aside = plus(across, up, (this.height / 2 - y) * unit);
const start = this.isFlat ? plus(this.eye, aside) : this.eye;
const ray = minus(this.isFlat ? [0, 0, 0] : aside, back);
const reach = (planeY - start[1]) / ray[1];
return Number.isFinite(reach) && (reach > 0 || this.isFlat) ? plus(start, ray, reach) : null;
}
}
function cameraAxes(azimuth, elevation) {
const [sinA, cosA] = [Math.sin(azimuth), Math.cos(azimuth)];
const [sinE, cosE] = [Math.sin(elevation), Math.cos(elevation)];
return [[cosA, 0, -sinA], [-sinA * sinE, cosE, -cosA * sinE], [sinA * cosE, sinE, cosA * cosE]];
}
class OrbitCamera {
constructor(span, focal) {
this.span = span;
this.focal = focal;
this.target = [0, 0, 0];
this.azimuth = 0;
this.elevation = 0;
this.distance = span;
this.isTop = false;
this.metersPerPixel = 0;
}
get axes() {
return cameraAxes(this.azimuth, this.isTop ? Math.PI / 2 : this.elevation);
}
shot(size, [swayAzimuth, swayElevation] = [0, 0]) {
const { distance, isTop } = this;
const focal = this.focal * Math.min(size.width / size.height, 1);
const axes = isTop
? this.axes : cameraAxes(this.azimuth + swayAzimuth, this.elevation + swayElevation);
this.metersPerPixel = (2 * distance) / (focal * size.height);
return new Shot({
eye: plus(this.target, axes[2], distance), axes, isFlat: isTop,
focal: isTop ? focal / distance : focal, near: distance / 50, far: distance + 8 * this.span,
}, size);
}
frame(points, { width, height }) {
const [right, up, back] = this.axes;
const gain = 1.1 * this.focal * Math.min(width, height);
this.distance = points.reduce((distance, point) => {
const offset = minus(point, this.target);
const wide = Math.abs(dot(offset, right)) / width;
const high = Math.abs(dot(offset, up)) / height;
return Math.max(distance, gain * Math.max(wide, high) + (this.isTop ? 0 : dot(offset, back)));
}, this.span / 4);
}
drag(dx, dy) {
if (this.isTop) return this.pan(dx, dy);
this.azimuth -= dx * 0.006;
this.elevation = clamp(this.elevation + dy * 0.006, -1.55, 1.55);
}
pan(dx, dy) {
const [right, up] = this.axes;
const across = plus(this.target, right, -dx * this.metersPerPixel);
this.target = plus(across, up, dy * this.metersPerPixel);
}
zoom(factor) {
this.distance = clamp(this.distance * factor, this.span / 500, this.span * 20);
}
}
class Drawable {
constructor(gl, part) {
this.gl = gl;
this.part = part;
this.buffers = [];
this.vertices = gl.createVertexArray();
gl.bindVertexArray(this.vertices);
[part.positions, part.normals, part.colors, part.uvs].forEach((values, location) => {
if (!values) return;
const isBytes = values instanceof Uint8Array;
const type = isBytes ? gl.UNSIGNED_BYTE : gl.FLOAT;
this.upload(gl.ARRAY_BUFFER, values);
gl.enableVertexAttribArray(location);
gl.vertexAttribPointer(location, values === part.uvs ? 2 : 3, type, isBytes, 0, 0);
});
this.triangles = part.indices && this.upload(gl.ELEMENT_ARRAY_BUFFER, part.indices);
this.edges = null;
this.texture = part.image && this.uploadImage(part.image.bitmap, isTiled(part));
}
upload(target, values) {
const buffer = this.gl.createBuffer();
this.gl.bindBuffer(target, buffer);
this.gl.bufferData(target, values, this.gl.STATIC_DRAW);
this.buffers.push(buffer);
return buffer;
}
uploadImage(bitmap, repeats) {
const { gl } = this;
const texture = newTexture(gl, true, repeats ? gl.REPEAT : gl.CLAMP_TO_EDGE);
if (!repeats) gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL, 2);
return uploadPicture(gl, texture, bitmap);
}
draw() {
const { gl, part } = this;
gl.bindVertexArray(this.vertices);
if (!part.indices) return gl.drawArrays(gl.POINTS, 0, part.positions.length / 3);
gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.triangles ?? null);
gl.drawElements(gl.TRIANGLES, part.indices.length, gl.UNSIGNED_INT, 0);
}
drawEdges() {
const { gl } = this;
const { indices } = this.part;
if (!indices) return;
gl.bindVertexArray(this.vertices);
if (!this.edges) {
const corners = [0, 1, 1, 2, 2, 0];
const ends = new Uint32Array(2 * indices.length)
.map((_, index) => indices[3 * Math.floor(index / 6) + corners[index % 6]]);
this.edges = this.upload(gl.ELEMENT_ARRAY_BUFFER, ends);
}
gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.edges);
gl.drawElements(gl.LINES, 2 * indices.length, gl.UNSIGNED_INT, 0);
}
dispose() {
for (const buffer of this.buffers) this.gl.deleteBuffer(buffer);
this.gl.deleteVertexArray(this.vertices);
this.gl.deleteTexture(this.texture ?? null);
}
}
const [STEP_METERS, HEADROOM_METERS] = [0.3, 1.7];
const UNSEEN_METERS = 0.6;
class FloorMap {
constructor(parts, { min, max, floorY, pointSpacing }) {
this.floorY = floorY;
this.cellMeters = Math.max(0.04, (max[0] - min[0]) / 1500, (max[2] - min[2]) / 1500);
this.corner = plus(min, [1, 0, 1], -2 * this.cellMeters);
this.width = Math.ceil((max[0] - min[0]) / this.cellMeters) + 4;
this.height = Math.ceil((max[2] - min[2]) / this.cellMeters) + 4;
this.obstacleHits = new Uint32Array(this.width * this.height);
this.floorHits = new Uint32Array(this.width * this.height);
this.ceilingHits = new Uint32Array(this.width * this.height);
for (const part of parts) this.addPart(part);
const noise = pointSpacing > 0 && pointSpacing < this.cellMeters / 2 ? 2 : 0;
const toSeen = this.distances((cell) => this.floorHits[cell] + this.ceilingHits[cell] > 0);
this.clearances = this.distances((cell) =>
this.obstacleHits[cell] > noise || toSeen[cell] > UNSEEN_METERS || this.isAtBorder(cell));
}
clearance(point) {
return this.clearances[this.cellOf(point)] ?? 0;
}
best(score) {
let [best, bestScore] = [this.corner, -Infinity];
for (let cell = 0; cell < this.clearances.length; cell++) {
const steps = [(cell % this.width) + 0.5, 0, Math.floor(cell / this.width) + 0.5];
const point = plus([this.corner[0], this.floorY, this.corner[2]], steps, this.cellMeters);
const value = score(point) - (this.floorHits[cell] > 0 ? 0 : 0.5);
if (value > bestScore) [best, bestScore] = [point, value];
}
return best;
}
cellOf(point) {
const x = Math.floor((point[0] - this.corner[0]) / this.cellMeters);
const z = Math.floor((point[2] - this.corner[2]) / this.cellMeters);
return x >= 0 && x < this.width && z >= 0 && z < this.height ? z * this.width + x : -1;
}
isAtBorder(cell) {
const [x, z] = [cell % this.width, Math.floor(cell / this.width)];
return x === 0 || z === 0 || x === this.width - 1 || z === this.height - 1;
}
addPart({ positions, indices }) {
for (let row = 0; row < positions.length / 3; row++) this.addPoint(vectorAt(positions, row));
for (let at = 0; indices && at < indices.length; at += 3) {
this.addTriangle(vectorAt(positions, indices[at]), vectorAt(positions, indices[at + 1]),
vectorAt(positions, indices[at + 2]));
}
}
addTriangle(a, b, c) {
const [toB, toC] = [b, c].map((corner) =>
Math.min(Math.ceil(distanceBetween(a, corner) / this.cellMeters), 2000));
if (toB + toC <= 2) return;
for (let i = 0; i <= toB; i++) {
const start = plus(a, minus(b, a), i / toB);
for (let j = 0; j / toC + i / toB <= 1; j++) this.addPoint(plus(start, minus(c, a), j / toC));
}
}
addPoint(point) {
const [cell, height] = [this.cellOf(point), point[1] - this.floorY];
if (cell < 0) return;
if (height < STEP_METERS) this.floorHits[cell]++;
else if (height < HEADROOM_METERS) this.obstacleHits[cell]++;
else this.ceilingHits[cell]++;
}
distances(isMark) {
const { width, cellMeters } = this;
const meters = new Float32Array(width * this.height).map((_, cell) => (isMark(cell) ? 0 : 1e6));
const diagonal = Math.SQRT2 * cellMeters;
for (const way of [1, -1]) {
for (let step = width + 1; step < meters.length; step++) {
const cell = way > 0 ? step : meters.length - 1 - step;
const passed = cell - way * width;
meters[cell] = Math.min(meters[cell], meters[cell - way] + cellMeters,
meters[passed] + cellMeters, Math.min(meters[passed - 1], meters[passed + 1]) + diagonal);
}
}
return meters;
}
}
const RUG_METERS = 0.1;
class Furniture {
constructor(sceneParts, layout, changed) {
this.sceneParts = sceneParts;
this.layout = layout;
this.madeMap = null;
this.pieces = [];
this.selected = null;
this.grip = null;
input("turn").addEventListener("input", () => this.turnTo(input("turn").valueAsNumber));
input("piece-height").addEventListener("input", () => this.resize());
element("remove").addEventListener("click", () => this.removeSelected());
addEventListener("keydown", (event) => {
if (isForControl(event) || document.body.dataset.tab !== "model") return;
const step = event.shiftKey ? -15 : 15;
if (event.code === "KeyR") this.turnTo(input("turn").valueAsNumber + step);
if (event.code === "Delete" || event.code === "Backspace") this.removeSelected();
changed();
});
}
get floorMap() {
if (!this.madeMap) this.madeMap = new FloorMap(this.sceneParts, this.layout);
return this.madeMap;
}
clearance(point) {
return this.pieces.reduce((least, piece) =>
piece.heightMeters < RUG_METERS ? least : Math.min(least, piece.distanceTo(point)),
this.floorMap.clearance(point));
}
add(piece, at) {
const radius = Math.hypot(...piece.halfSize) + 0.1;
const score = ( point) =>
20 * Math.min(this.clearance(point), radius) - distanceBetween(point, at);
const { cutaway, max, floorY, wallAzimuth } = this.layout;
const beside = Math.max(max[0], ...this.pieces.map((old) => old.place[0] + old.halfSize[0]));
piece.place = cutaway ? this.floorMap.best(score) : [beside + radius, floorY, at[2]];
piece.turnRadians = wallAzimuth;
this.pieces.push(piece);
this.select(piece);
if (piece.scale === 1) return;
tell(`${piece.name} is too large to be in metres, so it was scaled to a height of `
+ `${piece.heightMeters.toFixed(2)} m. Its height can be changed.`);
}
select(piece) {
this.selected = piece;
element("piece").hidden = !piece;
if (!piece) return;
element("piece-name").textContent = piece.name;
input("piece-height").value = String(Number(piece.heightMeters.toFixed(3)));
this.turnTo(((piece.turnRadians - this.layout.wallAzimuth) * 180) / Math.PI);
}
dragTo(point) {
const { selected, grip, layout: { cutaway, min, max } } = this;
if (!selected || !grip || !point) return;
const wanted = plus(selected.place, minus(point, grip));
const place = wanted.map((value, axis) =>
cutaway && axis !== 1 ? clamp(value, min[axis], max[axis]) : value);
this.grip = plus(grip, minus(place, selected.place));
selected.place = place;
}
turnTo(degrees) {
if (!this.selected) return;
const within = Math.abs(degrees) > 180.5 ? degrees - 360 * Math.sign(degrees) : degrees;
input("turn").value = String(Math.round(within));
this.selected.turnRadians = this.layout.wallAzimuth + (within * Math.PI) / 180;
}
resize() {
const { validity, valueAsNumber } = input("piece-height");
const scale = valueAsNumber / (this.selected?.size[1] ?? 0);
if (this.selected && validity.valid && Number.isFinite(scale)) this.selected.scale = scale;
}
removeSelected() {
for (const drawable of this.selected?.drawables ?? []) drawable.dispose();
this.pieces = this.pieces.filter((piece) => piece !== this.selected);
this.select(null);
}
}
const PATH_COLOR = [255, 194, 51];
const CAMERA_COLOR = [95, 180, 255];
const CAMERA_GAP = 0.07;
function pathPart(poses, span) {
const [positions, colors] = [[], []];
const addLine = (from, to, color) => {
const steps = Math.min(Math.ceil((distanceBetween(from, to) / span) * 3000), 1000) + 1;
for (let step = 0; step < steps; step++) {
positions.push(...plus(from, minus(to, from), step / steps));
colors.push(...color);
}
};
let lastCamera = [Infinity, 0, 0];
poses.forEach((pose, index) => {
const eye = columnsOf(pose)[3];
addLine(columnsOf(poses[Math.max(index - 1, 0)])[3], eye, PATH_COLOR);
if (distanceBetween(lastCamera, eye) < CAMERA_GAP * span) return;
lastCamera = eye;
const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, y]) =>
transform(pose, [0.009 * span * x, 0.007 * span * y, 0.014 * span]));
corners.forEach((corner, side) => {
addLine(eye, corner, CAMERA_COLOR);
addLine(corner, corners[(side + 1) % 4], CAMERA_COLOR);
});
});
return { positions: new Float32Array(positions), colors: new Uint8Array(colors) };
}
const LONGEST_PIECE_METERS = 6;
class Piece {
constructor(gl, name, parts) {
const { min, max } = boundsOf(parts);
const [x, , z] = midpoint(min, max);
this.name = name;
this.parts = parts;
this.drawables = parts.map((part) => new Drawable(gl, part));
this.base = [x, min[1], z];
this.size = minus(max, min);
const longest = Math.max(...this.size);
this.scale = [1, 0.01, 0.001].find((scale) => longest * scale <= LONGEST_PIECE_METERS)
?? 1 / longest;
this.place = [0, 0, 0];
this.turnRadians = 0;
}
get worldFromFootprint() {
return fromAxes(cameraAxes(this.turnRadians, 0), this.place);
}
get worldFromModel() {
const { scale } = this;
const axes = [[scale, 0, 0], [0, scale, 0], [0, 0, scale]];
return multiply(this.worldFromFootprint, fromAxes(axes, this.base.map((v) => -v * scale)));
}
get halfSize() {
return [(this.size[0] * this.scale) / 2, (this.size[2] * this.scale) / 2];
}
get heightMeters() {
return this.size[1] * this.scale;
}
get item() {
const count = this.parts.reduce((sum, part) => sum + part.positions.length / 3, 0);
const pointMeters = (2 * Math.hypot(...this.size) * this.scale) / Math.sqrt(count);
const { drawables, worldFromModel } = this;
return { drawables, worldFromModel, pointMeters, coloring: "lit" };
}
distanceTo(point) {
const [right, , back] = cameraAxes(this.turnRadians, 0);
const [offset, [halfWidth, halfDepth]] = [minus(point, this.place), this.halfSize];
return Math.hypot(Math.max(Math.abs(dot(offset, right)) - halfWidth, 0),
Math.max(Math.abs(dot(offset, back)) - halfDepth, 0));
}
}
const COLORINGS = ["photo", "lit", "clay", "height", "normal", "wire"];
const MODEL_VERTEX_SHADER = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 color;
layout(location = 3) in vec2 uv;
uniform mat4 clipFromWorld, worldFromModel;
uniform float pointPixels;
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
const VISIBILITY_SHADER = `
centroid in vec3 place, facing, tint;
in vec2 imagePlace;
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
const MODEL_FRAGMENT_SHADER = `${VISIBILITY_SHADER}
uniform int coloring;
uniform vec2 heights;
uniform vec4 lamp;
out vec4 pixel;
vec3 heightColor(float share) {
vec3 stops[5] = vec3[](vec3(0.25, 0.22, 0.62), vec3(0.15, 0.55, 0.8), vec3(0.25, 0.78, 0.55),
vec3(0.95, 0.85, 0.3), vec3(0.95, 0.4, 0.25));
float at = clamp(share, 0.0, 0.999) * 4.0;
return mix(stops[int(at)], stops[int(at) + 1], fract(at));
}
void main() {
vec3 ofFace = cross(dFdx(place), dFdy(place));
vec3 color = visibleColor();
vec3 normal = dot(facing, facing) > 0.0 ? facing : ofFace;
normal = dot(normal, normal) > 0.0 ? normalize(normal) : toEye();
if (dot(normal, toEye()) < 0.0 && (isPoints || dot(normal, ofFace) < 0.0)) normal = -normal;
float light = 0.36 + 0.5 * max(dot(normal, lamp.xyz), 0.0) + 0.2 * abs(dot(normal, toEye()));
if (coloring == 1) color *= 0.2 + 0.85 * light;
if (coloring == 2) color = vec3(0.886, 0.867, 0.831) * light;
if (coloring == 3) color = heightColor((place.y - heights.x) / heights.y) * (0.35 + 0.7 * light);
if (coloring == 4) color = normal * 0.5 + 0.5;
pixel = coloring == 5 ? vec4(0.02, 0.04, 0.08, 0.3) : vec4(color, 1);
}`;
const PICK_FRAGMENT_SHADER = `${VISIBILITY_SHADER}
uniform int identity;
out uvec4 pixel;
void main() {
visibleColor();
pixel = uvec4(floatBitsToUint(place), identity);
}`;
const SHADOW_VERTEX_SHADER = `
uniform mat4 clipFromFootprint;
uniform vec2 halfSize;
out vec2 place;
void main() {
place = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * (halfSize + 0.12);
gl_Position = clipFromFootprint * vec4(place.x, 0.02, place.y, 1);
}`;
const SHADOW_FRAGMENT_SHADER = `
uniform vec2 halfSize;
uniform bool isSelected;
in vec2 place;
out vec4 pixel;
void main() {
vec2 beyond = abs(place) - halfSize + 0.05;
float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - 0.05;
pixel = vec4(0, 0, 0, 0.4 * (1.0 - smoothstep(-0.1, 0.1, outside)));
float outline = 1.0 - smoothstep(0.008, 0.014, abs(outside - 0.08));
if (isSelected) pixel = mix(pixel, vec4(0.37, 0.7, 1, 1), outline);
}`;
const PICK_REACH = 6;
const PICK_SIDE = 2 * PICK_REACH + 1;
class ModelRenderer {
constructor(gl, layout, cutCells) {
this.gl = gl;
this.layout = layout;
this.painter = new Program(gl, MODEL_VERTEX_SHADER, MODEL_FRAGMENT_SHADER);
this.picker = new Program(gl, MODEL_VERTEX_SHADER, PICK_FRAGMENT_SHADER);
this.shadow = new Program(gl, SHADOW_VERTEX_SHADER, SHADOW_FRAGMENT_SHADER);
this.blank = uploadPicture(gl, newTexture(gl, true));
this.cutCells = newTexture(gl, false);
const width = layout.cutaway?.width ?? 1;
gl.texImage2D(gl.TEXTURE_2D, 0, gl.R32UI, width, cutCells.length / width, 0, gl.RED_INTEGER,
gl.UNSIGNED_INT, cutCells);
this.pickTarget = new WordTarget(gl, PICK_SIDE, PICK_SIDE);
const depths = gl.createRenderbuffer();
gl.bindRenderbuffer(gl.RENDERBUFFER, depths);
gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, PICK_SIDE, PICK_SIDE);
gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depths);
gl.vertexAttrib3f(2, 1, 1, 1);
gl.polygonOffset(1, 1);
}
draw(items, shot) {
const { gl, painter } = this;
const [right, up, back] = shot.axes;
const lamp = plus(plus(plus([0, 0, 0], right, -0.45), up, 0.65), back, 0.61);
const { min, max } = this.layout;
painter.use({ lamp: [...lamp, 0], heights: [min[1], max[1] - min[1] || 1] });
for (const item of items) {
this.drawItem(painter, item, shot, pixelRatio());
if (!item.showsEdges) continue;
painter.use({ coloring: COLORINGS.indexOf("wire"), hasHoles: false });
this.blended(() => item.drawables.forEach((drawable) => drawable.drawEdges()));
}
gl.disable(gl.CULL_FACE);
}
drawShadow(worldFromFootprint, halfSize, isSelected, shot) {
const clipFromFootprint = multiply(shot.clipFromWorld, worldFromFootprint);
this.blended(() => this.shadow.run({ clipFromFootprint, halfSize, isSelected }));
}
pick(items, shot, x, y) {
const { gl } = this;
this.pickTarget.bind();
gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
gl.clear(gl.DEPTH_BUFFER_BIT);
const [width, height] = [Math.round(shot.width), Math.round(shot.height)];
gl.viewport(PICK_REACH - Math.floor(x), PICK_REACH + Math.floor(y) + 1 - height, width, height);
items.forEach((item, index) => {
this.picker.use({ identity: index + 1 });
this.drawItem(this.picker, item, shot, 1);
});
gl.disable(gl.CULL_FACE);
const words = new Uint32Array(4 * PICK_SIDE ** 2);
gl.readPixels(0, 0, PICK_SIDE, PICK_SIDE, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
const offCenter = ( pixel) =>
Math.hypot((pixel % PICK_SIDE) - PICK_REACH, Math.floor(pixel / PICK_SIDE) - PICK_REACH);
const [nearest] = [...Array(PICK_SIDE ** 2).keys()]
.filter((pixel) => words[4 * pixel + 3] > 0).sort((a, b) => offCenter(a) - offCenter(b));
if (nearest === undefined) return null;
const point = [...new Float32Array(words.buffer, 16 * nearest, 3)];
return { point, item: words[4 * nearest + 3] - 1 };
}
drawItem(program, item, shot, ratio) {
const { gl } = this;
const hidesBacks = Boolean(item.cuts) && this.layout.isOriented && !shot.isFlat;
if (hidesBacks) gl.enable(gl.CULL_FACE);
else gl.disable(gl.CULL_FACE);
program.use({
...this.cutUniforms(shot), cuts: Boolean(item.cuts), clipFromWorld: shot.clipFromWorld,
eye: shot.isFlat ? [...shot.axes[2], 0] : [...shot.eye, 1],
worldFromModel: item.worldFromModel ?? IDENTITY,
pointPixels: (item.pointMeters * shot.focal * shot.height * ratio) / 2,
});
if (item.showsEdges) gl.enable(gl.POLYGON_OFFSET_FILL);
for (const drawable of item.drawables) {
const { colors, image, indices } = drawable.part;
const isBare = !colors && !image && ["photo", "lit"].includes(item.coloring);
program.use({
coloring: COLORINGS.indexOf(isBare ? "clay" : item.coloring),
isPoints: !indices, hidesBacks: hidesBacks && !indices, hasImage: Boolean(image),
image: drawable.texture ?? this.blank, hasHoles: image?.hasHoles ?? false,
});
drawable.draw();
}
gl.disable(gl.POLYGON_OFFSET_FILL);
program.use({ hidesBacks });
}
cutUniforms({ axes: [, , back], isFlat }) {
const { cutCells, layout: { cutaway } } = this;
if (!cutaway) return { cutCells };
const turns = Math.atan2(back[0], back[2]) / (2 * Math.PI) + 1;
const direction = Math.round(turns * cutaway.directions) % cutaway.directions;
return {
cutCells, gridFromWorld: cutaway.gridFromModel, cutHeights: [cutaway.bottomY, cutaway.topY],
cutBit: isFlat ? 0 : 1 << direction,
};
}
blended(draw) {
const { gl } = this;
gl.enable(gl.BLEND);
gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
gl.depthMask(false);
draw();
gl.depthMask(true);
gl.disable(gl.BLEND);
}
}
class Ruler {
constructor() {
this.ends = [];
}
add(point) {
this.ends = this.ends.length === 1 ? [this.ends[0], point] : [point];
}
draw(shot) {
const [line, ...dots] = elements("#ruler *");
const [from, to] = this.ends.map((end) => shot.project(end));
placeShape(dots[0], from && { cx: from[0], cy: from[1] });
placeShape(dots[1], to && { cx: to[0], cy: to[1] });
placeShape(line, from && to && { x1: from[0], y1: from[1], x2: to[0], y2: to[1] });
const label = element("length");
const [a, b] = this.ends;
const middle = b && shot.project(midpoint(a, b));
label.hidden = !middle;
if (!middle) return;
const meters = distanceBetween(a, b);
label.textContent =
meters < 0.1 ? `${(meters * 1000).toFixed(1)} mm` : `${meters.toFixed(3)} m`;
Object.assign(label.style, { left: `${middle[0]}px`, top: `${middle[1]}px` });
}
}
function placeShape(shape, attributes) {
shape.style.display = attributes ? "" : "none";
for (const [name, value] of Object.entries(attributes ?? {})) {
shape.setAttribute(name, String(value));
}
}
const EYE_METERS = 1.55;
const BODY_RADIUS_METERS = 0.2;
const STRIDE_METERS = 0.02;
const METERS_PER_SECOND = 1.4;
const SLIDES = [0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2];
const WALKING_KEYS = /^(Key[WASD]|Arrow)/;
class Walker {
constructor(clearance, changed) {
this.clearance = clearance;
this.feet = [0, 0, 0];
this.azimuth = 0;
this.elevation = 0;
this.held = new Set();
addEventListener("keydown", (event) => {
const { tab, view } = document.body.dataset;
if (tab !== "model" || view !== "walk") return;
if (isForControl(event) || !WALKING_KEYS.test(event.code)) return;
event.preventDefault();
this.held.add(event.code);
changed();
});
addEventListener("keyup", (event) => this.held.delete(event.code));
addEventListener("blur", () => this.held.clear());
for (const button of elements("#pad button")) {
button.addEventListener("pointerdown", (event) => {
button.setPointerCapture(event.pointerId);
this.held.add(button.dataset.key);
changed();
});
button.addEventListener("lostpointercapture", () => this.held.delete(button.dataset.key));
button.addEventListener("contextmenu", (event) => event.preventDefault());
}
}
standAt(feet) {
const reaches = Array.from({ length: 72 }, (_, index) => {
const azimuth = (index * Math.PI) / 36;
let meters = 0;
while (this.clearance(ahead(feet, azimuth, meters)) > 0.05) meters += 0.05;
return { azimuth, meters };
});
this.feet = feet;
this.azimuth = reaches.sort((a, b) => b.meters - a.meters)[0].azimuth;
this.elevation = 0.15;
}
advance(seconds) {
const held = ( ...keys) => Number(keys.some((k) => this.held.has(k)));
const forward = held("KeyW", "ArrowUp") - held("KeyS", "ArrowDown");
const left = held("KeyA") - held("KeyD");
this.azimuth += (held("ArrowLeft") - held("ArrowRight")) * 1.6 * seconds;
if (forward || left) this.walk(Math.atan2(left, forward), METERS_PER_SECOND * seconds);
return this.held.size > 0;
}
walk(bearing, meters) {
for (let left = Math.min(meters, 50); left > 0; left -= STRIDE_METERS) {
const stride = Math.min(left, STRIDE_METERS);
const needed = Math.min(BODY_RADIUS_METERS, Math.max(this.clearance(this.feet), 0.01));
const heading = this.azimuth + bearing;
this.feet = SLIDES
.map((turn) => ahead(this.feet, heading + turn, stride * Math.cos(turn) ** 2))
.find((place) => this.clearance(place) >= needed) ?? this.feet;
}
}
shot(size) {
return new Shot({
eye: plus(this.feet, [0, EYE_METERS, 0]), axes: cameraAxes(this.azimuth, this.elevation),
focal: Math.min(1.5, (1.8 * size.width) / size.height), near: 0.05, far: 500,
}, size);
}
drag(dx, dy) {
this.azimuth += dx * 0.004;
this.elevation = clamp(this.elevation - dy * 0.004, -1.4, 1.4);
}
pan(dx, dy) {
this.walk(Math.atan2(dx, dy), Math.hypot(dx, dy) * 0.005);
}
zoom(factor) {
this.walk(factor > 1 ? Math.PI : 0, 2 * Math.abs(Math.log(factor)));
}
}
function ahead(place, azimuth, meters) {
return plus(place, [Math.sin(azimuth), 0, Math.cos(azimuth)], -meters);
}
class ModelView {
constructor(gl, { parts, layout, cutCells, poses }, changed) {
this.gl = gl;
this.parts = parts;
this.layout = layout;
this.span = distanceBetween(layout.min, layout.max) || 1;
this.renderer = new ModelRenderer(gl, layout, cutCells);
this.drawables = parts.map((part) => new Drawable(gl, part));
this.path = poses.length > 0 ? [new Drawable(gl, pathPart(poses, this.span))] : [];
this.furniture = new Furniture(parts, layout, changed);
this.orbit = new OrbitCamera(this.span, 3);
this.walker = new Walker((point) => this.furniture.clearance(point), changed);
this.ruler = new Ruler();
this.needsFraming = true;
this.offerControls();
onChoice("view", () => (this.needsFraming = true));
element("reset").addEventListener("click", () => (this.needsFraming = true));
input("measures").addEventListener("input", () => (this.ruler.ends = []));
}
offerControls() {
const isMesh = Boolean(this.parts[0].indices);
const applies = {
room: Boolean(this.layout.cutaway), mesh: isMesh, cloud: !isMesh, path: this.path.length > 0,
colored: this.parts.some((part) => part.colors || part.image),
};
for (const [name, isOffered] of Object.entries(applies)) {
for (const control of elements(`label.${name}`)) control.hidden = !isOffered;
}
choose("view", applies.room ? "dollhouse" : "orbit");
choose("coloring", applies.colored ? "photo" : "clay");
}
get camera() {
return choice("view") === "walk" ? this.walker : this.orbit;
}
get shot() {
return this.camera.shot(element("stage").getBoundingClientRect());
}
get items() {
const scene = {
drawables: this.drawables, coloring: choice("coloring"),
pointMeters: 1.9 * this.layout.pointSpacing * input("point-size").valueAsNumber,
cuts: Boolean(this.layout.cutaway) && ["dollhouse", "top"].includes(choice("view")),
showsEdges: input("wireframe").checked,
};
return [scene, ...this.furniture.pieces.map((piece) => piece.item)];
}
get hint() {
if (input("measures").checked) return `${isTouchScreen ? "Tap" : "Click"} two points`;
if (this.camera === this.walker) {
return `Drag to look round${isTouchScreen ? "" : " · W A S D or arrows to walk"}`;
}
const zoom = isTouchScreen ? "pinch to zoom" : "scroll to zoom";
if (this.orbit.isTop) return `Drag to pan · ${zoom}`;
return `Drag to turn · ${isTouchScreen ? "two fingers" : "right-drag"} to pan · ${zoom}`;
}
draw(seconds) {
const box = element("stage").getBoundingClientRect();
if (this.needsFraming) this.frame(box);
const isWalking = this.camera === this.walker;
const isMoving = isWalking && this.walker.advance(seconds);
const { shot, items, furniture } = this;
if (input("shows-path").checked && !isWalking) {
items.push({ drawables: this.path, coloring: "photo", pointMeters: this.span / 600 });
}
drawUnder(this.gl, box);
this.renderer.draw(items, shot);
for (const piece of furniture.pieces) {
const isSelected = piece === furniture.selected;
this.renderer.drawShadow(piece.worldFromFootprint, piece.halfSize, isSelected, shot);
}
this.ruler.draw(shot);
const [x, , z] = plus(this.walker.feet, this.layout.origin);
element("place").textContent = `x ${x.toFixed(2)} m, z ${z.toFixed(2)} m`;
return isMoving;
}
frame(box) {
const { orbit, layout, furniture } = this;
this.needsFraming = false;
if (this.camera === this.walker) {
return this.walker.standAt(furniture.floorMap.best((point) => furniture.clearance(point)));
}
orbit.isTop = choice("view") === "top";
orbit.azimuth = orbit.isTop ? layout.wallAzimuth : layout.azimuth;
orbit.elevation = layout.elevation;
orbit.target = midpoint(layout.min, layout.max);
const pieces = furniture.pieces.flatMap(({ place, halfSize: [x, z], heightMeters }) =>
[plus(place, [x, heightMeters, z]), plus(place, [-x, 0, -z]), plus(place, [x, 0, -z])]);
const points = [...this.samplePoints(), ...pieces];
orbit.frame(points, box);
if (!orbit.isTop || box.width >= box.height) return;
const { azimuth, distance } = orbit;
orbit.azimuth += Math.PI / 2;
orbit.frame(points, box);
if (orbit.distance > 0.8 * distance) Object.assign(orbit, { azimuth, distance });
}
samplePoints() {
const { min, max } = this.layout;
const slack = this.span / 20;
return this.parts.flatMap(({ positions }) => {
const step = Math.ceil(positions.length / 3 / 4000);
const length = Math.floor(positions.length / 3 / step);
return Array.from({ length }, (_, index) => vectorAt(positions, index * step));
}).filter((point) => point.every((v, axis) => v > min[axis] - slack && v < max[axis] + slack));
}
place(name, parts, pixel) {
const { floorY, min, max, cutaway } = this.layout;
const { feet, azimuth } = this.walker;
const [x, , z] = this.camera === this.walker
? plus(feet, [Math.sin(azimuth), 0, Math.cos(azimuth)], -2) : midpoint(min, max);
const pointed = pixel && this.shot.pointOnLevel(pixel[0], pixel[1], floorY);
this.furniture.add(new Piece(this.gl, name, parts), pointed ?? [x, floorY, z]);
if (!cutaway) this.needsFraming = true;
}
press(x, y) {
const { furniture } = this;
const canGrip = furniture.pieces.length > 0 && !input("measures").checked;
const hit = canGrip ? this.renderer.pick(this.items, this.shot, x, y) : null;
furniture.grip = hit && hit.item > 0 ? hit.point : null;
if (hit && furniture.grip) furniture.select(furniture.pieces[hit.item - 1]);
}
tap(x, y) {
if (input("measures").checked) {
const hit = this.renderer.pick(this.items, this.shot, x, y);
if (hit) this.ruler.add(hit.point);
} else if (!this.furniture.grip) {
this.furniture.select(null);
}
}
drag(dx, dy, x, y) {
const { grip } = this.furniture;
if (grip) this.furniture.dragTo(this.shot.pointOnLevel(x, y, grip[1]));
else this.camera.drag(dx, dy);
}
pan(dx, dy) {
this.camera.pan(dx, dy);
}
zoom(factor) {
this.camera.zoom(factor);
}
}
const HIGH_CONFIDENCE = 2;
async function unpackDepth(block) {
const camera = block.description;
const meters = await block.table(camera.depth, Float32Array);
const levels = camera.confidence
? await block.table(camera.confidence, Uint8Array)
: new Uint8Array(meters.length).fill(HIGH_CONFIDENCE);
return { camera, meters, levels };
}
async function unpackPhotograph(block) {
const range = block.description.photograph;
return range && decodeImage(block.bytes(range));
}
const MEMORY_FRAMES = 5;
function toleranceAt(meters) {
return 0.01 + 0.02 * meters;
}
function smoothDepth({ camera, meters: readings, levels: rawLevels }, past) {
const [meters, levels] = [readings.slice(), rawLevels.slice()];
const weights = readings.map((reading, index) => (reading > 0 ? (1 << levels[index]) / 4 : 0));
const result = { camera, meters, levels, weights, ages: new Uint8Array(meters.length) };
if (!past) return result;
reproject(result, past, (index, x, y, z) => {
const earlier = depthAround(past, x, y);
const misfit = (earlier - z) / toleranceAt(z);
if (!(Math.abs(misfit) < 1)) return;
const nearest = Math.round(y) * past.camera.width + Math.round(x);
const weight = Math.min(past.weights[nearest] * (1 - misfit * misfit), MEMORY_FRAMES);
weights[index] += weight;
meters[index] += ((earlier - z) * weight) / weights[index];
});
reproject(past, result, (source, x, y, z) => {
const index = Math.round(y) * camera.width + Math.round(x);
const isHidden = meters[index] > 0 && meters[index] < z;
if (readings[index] > 0 || isHidden || past.ages[source] >= MEMORY_FRAMES) return;
[meters[index], levels[index], weights[index]] = [z, 0, past.weights[source]];
result.ages[index] = past.ages[source] + 1;
});
return result;
}
function reproject({ camera, meters }, { camera: other }, visit) {
const m = multiply(invertPose(other.pose), camera.pose);
const [[fx, fy, cx, cy], [gx, gy, hx, hy]] = [camera.lens, other.lens];
for (let index = 0; index < meters.length; index++) {
const depth = meters[index];
const right = (((index % camera.width) - cx) / fx) * depth;
const down = ((Math.floor(index / camera.width) - cy) / fy) * depth;
const z = m[2] * right + m[6] * down + m[10] * depth + m[14];
const x = ((m[0] * right + m[4] * down + m[8] * depth + m[12]) / z) * gx + hx;
const y = ((m[1] * right + m[5] * down + m[9] * depth + m[13]) / z) * gy + hy;
const isInside = x >= 0 && y >= 0 && x < other.width - 1 && y < other.height - 1;
if (depth > 0 && z > 0 && isInside) visit(index, x, y, z);
}
}
function depthAround({ camera: { width }, meters }, x, y) {
const at = Math.floor(y) * width + Math.floor(x);
const a = meters[at], b = meters[at + 1], c = meters[at + width], d = meters[at + width + 1];
const nearest = meters[Math.round(y) * width + Math.round(x)];
if (Math.max(a, b, c, d) - Math.min(a, b, c, d) > 2 * toleranceAt(nearest)) return nearest;
const upper = a + (b - a) * (x % 1);
return upper + (c + (d - c) * (x % 1) - upper) * (y % 1);
}
class FrameLoader {
constructor(blocks) {
this.blocks = blocks;
this.smoothed = null;
}
async photograph(index) {
const block = this.blocks[index];
const bitmap = block && (await unpackPhotograph(block));
return bitmap ? { camera: block.description, bitmap } : null;
}
async depth(schedule, smooths) {
const recent = schedule.slice(-MEMORY_FRAMES);
const last = recent[recent.length - 1];
const known = recent.indexOf(this.smoothed?.index ?? -1);
if (known < 0) this.smoothed = null;
for (const index of smooths ? recent.slice(known + 1) : []) {
const depth = await unpackDepth(this.blocks[index]);
this.smoothed = { index, depth: smoothDepth(depth, this.smoothed?.depth ?? null) };
}
return (smooths && this.smoothed?.depth) || unpackDepth(this.blocks[last]);
}
}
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
const PANEL_SHADER = `${PICTURES_SHADER}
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
const FRAME_VERTEX_SHADER = `${PICTURES_SHADER}
uniform mat4 clipFromCamera, photographFromCamera;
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
const FRAME_FRAGMENT_SHADER = `
in vec3 tint;
out vec4 pixel;
void main() { pixel = vec4(tint, 1); }`;
const FETCH_SHADER = `
uniform usampler2D source;
out uvec4 result;
vec4 fetch(ivec2 at) {
return uintBitsToFloat(texelFetch(source, clamp(at, ivec2(0), textureSize(source, 0) - 1), 0));
}`;
const SLOPE_SHADER = `${FETCH_SHADER}
vec2 profile(ivec2 at, ivec2 step, float meters) {
float before = fetch(at - step).x, after = fetch(at + step).x;
float first = before > 0.0 ? meters - before : 0.0, second = after > 0.0 ? after - meters : 0.0;
return vec2(max(min(first, second), 0.0) + min(max(first, second), 0.0), abs(first - second));
}
void main() {
ivec2 at = ivec2(gl_FragCoord.xy);
vec2 reading = fetch(at).xy;
vec2 across = profile(at, ivec2(1, 0), reading.x), down = profile(at, ivec2(0, 1), reading.x);
bool isAtEdge = reading.x > 0.0 && max(across.y, down.y) > 0.04 * reading.x;
result = floatBitsToUint(vec4(reading.x, reading.y + (isAtEdge ? 4.0 : 0.0), across.x, down.x));
}`;
const ENLARGE_SHADER = `${FETCH_SHADER}
uniform sampler2D photograph;
uniform float factor, colorCost;
vec3 colorAt(vec2 place, float detail) {
vec2 size = vec2(textureSize(source, 0));
float level = log2(float(textureSize(photograph, 0).x) / (size.x * detail));
return 255.0 * textureLod(photograph, (place + 0.5) / size, level).rgb;
}
float sharpened(vec2 place, float bilinear) {
ivec2 first = ivec2(place) - 1;
float nearest = 1e9, farthest = 0.0;
for (int index = 0; index < 16; index++) {
float meters = fetch(first + ivec2(index & 3, index >> 2)).x;
if (meters > 0.0) nearest = min(nearest, meters);
farthest = max(farthest, meters);
}
float range = max(farthest - nearest, 1e-6), least = 1e9, chosen = bilinear;
vec3 color = colorAt(place, factor);
for (int index = 0; index < 16; index++) {
ivec2 at = first + ivec2(index & 3, index >> 2);
vec4 reading = fetch(at);
if (reading.x <= 0.0) continue;
float hanging = min(length(reading.zw) / max(0.15 * range, 0.02 * reading.x), 1.0);
float cost = distance(place, vec2(at)) + 5.0 * hanging + 7.0 * abs(reading.x - bilinear) / range
+ colorCost * dot(abs(color - colorAt(vec2(at), 1.0)), vec3(1));
if (cost >= least) continue;
least = cost;
vec2 slope = clamp(reading.zw, -0.015 * reading.x, 0.015 * reading.x);
chosen = reading.x + dot(slope, place - vec2(at));
}
return abs(chosen - bilinear) < 0.01 * bilinear ? bilinear : chosen;
}
void main() {
vec2 place = max(gl_FragCoord.xy / factor - 0.5, 0.0);
float sum = 0.0, coverage = 0.0, level = 0.0;
bool isAtEdge = false;
for (int index = 0; index < 4; index++) {
ivec2 step = ivec2(index & 1, index >> 1);
vec2 reading = fetch(ivec2(place) + step).xy;
vec2 shares = mix(1.0 - fract(place), fract(place), vec2(step));
float weight = shares.x * shares.y;
sum += weight * reading.x;
coverage += reading.x > 0.0 ? weight : 0.0;
level += weight * mod(reading.y, 4.0);
isAtEdge = isAtEdge || reading.y >= 4.0;
}
float meters = coverage > 0.501 ? sum / coverage : 0.0;
if (isAtEdge && meters > 0.0) meters = sharpened(place, meters);
result = floatBitsToUint(vec4(meters, floor(level + 0.5), 0, 0));
}`;
const DESPECKLE_SHADER = `${FETCH_SHADER}
vec3 sorted(vec3 v) {
float low = min(v.x, v.y), high = max(v.x, v.y);
return vec3(min(low, v.z), max(low, min(high, v.z)), max(high, v.z));
}
vec3 column(ivec2 at) {
return sorted(vec3(fetch(at - ivec2(0, 1)).x, fetch(at).x, fetch(at + ivec2(0, 1)).x));
}
void main() {
ivec2 at = ivec2(gl_FragCoord.xy);
mat3 ranks = transpose(mat3(column(at - ivec2(1, 0)), column(at), column(at + ivec2(1, 0))));
vec3 lows = sorted(ranks[0]);
float median = sorted(vec3(lows.z, sorted(ranks[1]).y, sorted(ranks[2]).x)).y;
vec4 reading = fetch(at);
if (lows.x > 0.0 && abs(median - reading.x) > 0.01 * reading.x) reading.x = median;
result = floatBitsToUint(reading);
}`;
class FrameRenderer {
constructor(gl, down) {
this.gl = gl;
this.down = down;
this.cloud = new Program(gl, FRAME_VERTEX_SHADER, FRAME_FRAGMENT_SHADER);
this.panel = new Program(gl, QUAD_SHADER, PANEL_SHADER);
this.passes = [SLOPE_SHADER, ENLARGE_SHADER, DESPECKLE_SHADER]
.map((shader) => new Program(gl, QUAD_SHADER, shader));
this.targets = [];
this.readings = newTexture(gl, false);
this.photograph = uploadPicture(gl, newTexture(gl, true));
this.frame = null;
this.pointCount = 0;
}
load({ camera, meters, levels }, photograph, factor) {
const { gl } = this;
const pairs = new Float32Array(2 * meters.length)
.map((_, index) => (index % 2 ? levels : meters)[index >> 1]);
gl.bindTexture(gl.TEXTURE_2D, this.readings);
gl.texImage2D(gl.TEXTURE_2D, 0, gl.RG32UI, camera.width, camera.height, 0, gl.RG_INTEGER,
gl.UNSIGNED_INT, new Uint32Array(pairs.buffer));
if (photograph) uploadPicture(gl, this.photograph, photograph.bitmap);
const taken = photograph?.camera ?? camera;
const isGuided = photograph?.camera === camera;
this.pointCount = meters.length * factor * factor;
this.frame = {
depth: factor > 1 ? this.upsample(camera, factor, isGuided) : this.readings,
photograph: this.photograph, hasPhotograph: photograph !== null, down: this.down,
lens: unitLens(camera), photographLens: unitLens(taken),
photographFromCamera: multiply(invertPose(taken.pose), camera.pose),
};
}
upsample({ width, height }, factor, isGuided) {
const settings = { photograph: this.photograph, factor, colorCost: isGuided ? 0.04 : 0 };
return this.passes.reduce((source, pass, index) => {
const [columns, rows] = index === 0 ? [width, height] : [width * factor, height * factor];
const old = this.targets[index];
if (old?.width !== columns || old.height !== rows) {
old?.dispose();
this.targets[index] = new WordTarget(this.gl, columns, rows);
}
this.targets[index].bind();
pass.run({ ...settings, source });
return this.targets[index].texture;
}, this.readings);
}
drawCloud(box, shot, settings) {
if (!this.frame) return;
const [x, y] = this.down;
const uprightFromCamera = fromAxes([[y, -x, 0], [-x, -y, 0], [0, 0, -1]], [0, 0, 0]);
drawUnder(this.gl, box);
this.cloud.run({
...this.frame, ...settings, clipFromCamera: multiply(shot.clipFromWorld, uprightFromCamera),
pixelsPerRadian: (shot.focal * shot.height * pixelRatio()) / 2,
}, this.gl.POINTS, this.pointCount);
}
drawPanel(box, panel, settings) {
if (!this.frame) return;
drawUnder(this.gl, box);
this.gl.clear(this.gl.DEPTH_BUFFER_BIT);
this.panel.run({ ...this.frame, ...settings, panel });
}
}
function unitLens({ lens: [fx, fy, cx, cy], width, height }) {
return [fx / width, fy / height, (cx + 0.5) / width, (cy + 0.5) / height];
}
const USUAL_INTERVAL_SECONDS = 1 / 30;
function playingTimes(frames) {
const gaps = frames.map((frame, index) => frame.seconds - (frames[index - 1] ?? frame).seconds);
const longest = Math.max(1, 2 * [...gaps].sort((a, b) => a - b)[gaps.length >> 1]);
let seconds = -USUAL_INTERVAL_SECONDS;
return gaps.map((gap) => (seconds += gap > 0 ? Math.min(gap, longest) : USUAL_INTERVAL_SECONDS));
}
function depthSchedule(times, last, framesPerSecond) {
const interval = 1 / framesPerSecond;
let due = -Infinity;
return [...Array(last + 1).keys()].filter((index) => {
const seconds = times[index];
if (seconds < due - 0.05 * interval) return false;
due = (seconds < due + interval ? due : seconds) + interval;
return true;
});
}
function photographFor(frames, index) {
for (let earlier = index; earlier >= 0; earlier--) if (frames[earlier].photograph) return earlier;
return frames.findIndex((frame) => frame.photograph);
}
function pictureDown(frames) {
const [x, y] = [0, 1].map((axis) =>
frames.reduce((sum, frame) => sum - columnsOf(frame.pose)[axis][1], 0));
return Math.abs(x) > Math.abs(y) ? [Math.sign(x), 0] : [0, Math.sign(y) || 1];
}
class PlayerView {
constructor(gl, blocks, limits, changed) {
this.frames = blocks.map((block) => block.description);
this.times = playingTimes(this.frames);
this.limits = limits;
this.changed = changed;
this.loader = new FrameLoader(blocks);
const down = pictureDown(this.frames);
const { width, height, lens } = this.frames[0];
this.aspect = down[0] === 0 ? width / height : height / width;
this.renderer = new FrameRenderer(gl, down);
this.camera = new OrbitCamera(4, (1.4 * lens[0]) / Math.max(width * 0.85, height));
this.isAimed = false;
this.playedSeconds = 0;
this.swayedSeconds = 0;
this.wanted = "";
this.isLoading = false;
this.offerControls();
this.followControls();
}
offerControls() {
const mayMove = !matchMedia("(prefers-reduced-motion: reduce)").matches;
input("plays").checked = mayMove && this.frames.length > 1;
input("sways").checked = mayMove;
input("scrubber").max = String(this.frames.length - 1);
choose("level", this.limits.minConfidence);
element("panels").style.setProperty("--aspect", String(this.aspect));
element("photograph").hidden = !this.frames.some((frame) => frame.photograph);
element("confidence").hidden = !this.frames.some((frame) => frame.confidence);
}
followControls() {
input("scrubber").addEventListener("input", () => this.seek(input("scrubber").valueAsNumber));
input("mix").addEventListener("input", () => choose("filter", 2));
onChoice("palette", () => (input("range").value = choice("palette") === "jet" ? "2.5" : "5"));
for (const panel of elements("#panels button")) {
panel.addEventListener("click", () =>
panel.setAttribute("aria-pressed", String(panel.getAttribute("aria-pressed") !== "true")));
}
addEventListener("keydown", (event) => {
if (document.body.dataset.tab !== "player" || isForControl(event)) return;
if (document.activeElement?.matches("[type=radio]")) return;
const step = Number(event.code === "ArrowRight") - Number(event.code === "ArrowLeft");
if (step !== 0) this.seek(input("scrubber").valueAsNumber + step);
if (event.code === "Space" && event.target === document.body) input("plays").click();
this.changed();
});
}
seek(index) {
input("plays").checked = false;
input("scrubber").value = String(index);
this.playedSeconds = this.times[input("scrubber").valueAsNumber];
}
get hint() {
return `Drag to turn · ${isTouchScreen ? "tap" : "click"} a picture to enlarge it`;
}
draw(seconds) {
const [plays, sways] = [input("plays").checked, input("sways").checked];
if (plays) this.advance(seconds);
this.swayedSeconds = sways ? this.swayedSeconds + seconds : 0;
this.request(input("scrubber").valueAsNumber);
const settings = {
colorFilter: Number(choice("filter")), mixFactor: input("mix").valueAsNumber,
isGray: choice("palette") === "gray", rangeMeters: input("range").valueAsNumber,
minLevel: Number(choice("level")), maxMeters: this.limits.maxDepthMeters,
};
const box = element("stage").getBoundingClientRect();
const sway = [0.3 * Math.sin(this.swayedSeconds), 0.08 * Math.sin(0.7 * this.swayedSeconds)];
if (box.width > 0) this.renderer.drawCloud(box, this.camera.shot(box, sway), settings);
elements("#panels button").forEach((panel, index) => {
const box = fittedInto(panel.getBoundingClientRect(), this.aspect);
if (box.width > 0) this.renderer.drawPanel(box, index, settings);
});
return plays || sways || this.isLoading;
}
advance(seconds) {
const { times } = this;
const loopSeconds = times[times.length - 1] * (1 + 1 / Math.max(times.length - 1, 1));
this.playedSeconds = (this.playedSeconds + seconds) % loopSeconds || 0;
input("scrubber").value = String(times.filter((time) => time <= this.playedSeconds).length - 1);
}
request(index) {
const { value, max } = input("rate");
const [smooths, factor] = [input("smooths").checked, Number(choice("upsampling"))];
const wanted = [index, value, smooths, factor].join();
if (this.isLoading || wanted === this.wanted) return;
this.wanted = wanted;
this.isLoading = true;
const schedule = depthSchedule(this.times, index, value === max ? Infinity : Number(value));
this.load(index, schedule, smooths, factor)
.catch((error) => tell(`This frame cannot be shown: ${causeOf(error)}`))
.finally(() => (this.isLoading = false));
}
async load(index, schedule, smooths, factor) {
const [depth, photograph] = await Promise.all([
this.loader.depth(schedule, smooths),
this.loader.photograph(photographFor(this.frames, index)),
]);
this.renderer.load(depth, photograph, factor);
photograph?.bitmap.close();
if (!this.isAimed) this.aim(depth.meters);
const { number, seconds } = this.frames[index];
const elapsed = (seconds - this.frames[0].seconds).toFixed(1);
element("clock").textContent = `Frame ${number} · ${elapsed} s`;
}
aim(meters) {
const readings = meters.filter((reading) => reading > 0).sort();
const middle = readings[readings.length >> 1] ?? 1.5;
Object.assign(this.camera, {
target: [0, 0, -middle], distance: 1.15 * middle, azimuth: 0.12, elevation: 0.08,
});
this.isAimed = readings.length > 0;
}
}
function fittedInto(box, aspect) {
const width = Math.min(box.width, box.height * aspect);
const height = width / aspect;
return new DOMRect(
box.left + (box.width - width) / 2, box.top + (box.height - height) / 2, width, height);
}
const GLB_MAGIC = 0x46546c67;
const [GLB_JSON_CHUNK, GLB_BINARY_CHUNK] = [0x4e4f534a, 0x004e4942];
const GLTF_MODES = { points: 0, triangles: 4, strip: 5, fan: 6 };
function linearFromLevel(level) {
const value = level / 255;
return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}
function levelFromLinear(linear) {
const value = linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
return Math.min(Math.max(Math.round(255 * value), 0), 255);
}
const GLTF_NUMBERS = {
float: 5126, uint32: 5125, vertices: 34962, indices: 34963, repeat: 10497, clampToEdge: 33071,
};
const UNLIT_EXTENSION = "KHR_materials_unlit";
function writeGlb(nodes) {
const writer = new GlbWriter();
const roots = nodes.map(({ name, parts, matrix, isLit }) => {
const primitives = parts.map((part) => writer.primitive(part, isLit));
return writer.add("nodes", { name, matrix, mesh: writer.add("meshes", { name, primitives }) });
});
writer.add("scenes", { nodes: roots });
return writer.finish();
}
class GlbWriter {
constructor() {
this.lists = {};
this.sections = [];
this.byteLength = 0;
}
add(list, entry) {
this.lists[list] = this.lists[list] ?? [];
return this.lists[list].push(entry) - 1;
}
bufferView(data, target) {
const view = { buffer: 0, byteOffset: this.byteLength, byteLength: data.byteLength, target };
const padding = new Uint8Array(-data.byteLength & 3);
this.sections.push(data, padding);
this.byteLength += data.byteLength + padding.length;
return this.add("bufferViews", view);
}
accessor(values, columns, extra = {}) {
const isIndices = columns === 1;
return this.add("accessors", {
bufferView: this.bufferView(values, isIndices ? GLTF_NUMBERS.indices : GLTF_NUMBERS.vertices),
componentType: isIndices ? GLTF_NUMBERS.uint32 : GLTF_NUMBERS.float,
type: isIndices ? "SCALAR" : `VEC${columns}`, count: values.length / columns, ...extra,
});
}
primitive(part, isLit) {
const { positions, normals, colors, uvs, indices } = part;
return {
attributes: {
POSITION: this.accessor(positions, 3, boundsOf([part])),
NORMAL: normals && this.accessor(unitNormals(normals), 3),
COLOR_0: colors && this.accessor(new Float32Array(colors).map(linearFromLevel), 3),
TEXCOORD_0: uvs && this.accessor(uvs, 2),
},
indices: indices && this.accessor(indices, 1),
mode: indices ? GLTF_MODES.triangles : GLTF_MODES.points,
material: this.material(part, isLit),
};
}
material(part, isLit) {
const { image, colors } = part;
const isUnlit = !isLit && Boolean(image || colors);
if (isUnlit) this.lists.extensionsUsed = [UNLIT_EXTENSION];
const wrap = isTiled(part) ? GLTF_NUMBERS.repeat : GLTF_NUMBERS.clampToEdge;
const index = image && this.add("textures", {
sampler: this.add("samplers", { wrapS: wrap, wrapT: wrap }),
source: this.add("images", {
bufferView: this.bufferView(image.bytes), mimeType: image.type,
}),
});
return this.add("materials", {
pbrMetallicRoughness: { metallicFactor: 0, baseColorTexture: image && { index } },
alphaMode: image?.hasHoles ? "MASK" : undefined, doubleSided: isLit,
extensions: isUnlit ? { [UNLIT_EXTENSION]: {} } : undefined,
});
}
finish() {
const { byteLength } = this;
const asset = { version: "2.0", generator: "Scanloom" };
const json = new TextEncoder().encode(
JSON.stringify({ asset, scene: 0, ...this.lists, buffers: [{ byteLength }] }));
const padding = " ".repeat(-json.length & 3);
const jsonLength = json.length + padding.length;
return new Blob([
new Uint32Array([GLB_MAGIC, 2, 28 + jsonLength + byteLength, jsonLength, GLB_JSON_CHUNK]),
json, padding, new Uint32Array([byteLength, GLB_BINARY_CHUNK]), ...this.sections,
], { type: "model/gltf-binary" });
}
}
function unitNormals(all) {
const units = new Float32Array(all.length);
for (let row = 0; row < all.length / 3; row++) {
const normal = vectorAt(all, row);
const length = Math.hypot(...normal);
units.set(length > 0 ? normal.map((value) => value / length) : [0, 1, 0], 3 * row);
}
return units;
}
const COMPONENTS =  ({
5120: [1, "getInt8", 127], 5121: [1, "getUint8", 255], 5122: [2, "getInt16", 32767],
5123: [2, "getUint16", 65535], 5125: [4, "getUint32", 1], 5126: [4, "getFloat32", 1],
});
const COMPRESSIONS = /draco|meshopt|basisu|webp|avif/;
const MAX_ACCESSOR_ROWS = 3e7;
class GltfDocument {
constructor(bytes, companions) {
this.companions = companions;
const view = new DataView(bytes.buffer);
const isBinary = view.getUint32(0, true) === GLB_MAGIC;
if (isBinary && view.getUint32(8, true) > bytes.length) throw new Error("it is cut short");
const jsonEnd = isBinary ? 20 + view.getUint32(12, true) : bytes.length;
this.json = JSON.parse(new TextDecoder().decode(bytes.subarray(isBinary ? 20 : 0, jsonEnd)));
const required = this.json.extensionsRequired ?? [];
const compression = required.find((name) => COMPRESSIONS.test(name));
if (compression) throw new Error(`it is compressed with ${compression}`);
this.buffers = (this.json.buffers ?? []).map(( { uri }) =>
uri === undefined ? bytes.subarray(jsonEnd + 8) : this.linkedBytes(uri));
}
viewBytes(index) {
const { buffer, byteOffset = 0, byteLength } = this.json.bufferViews[index];
return this.buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
}
imageBytes(index) {
const { uri, bufferView } = this.json.images[index];
return uri === undefined ? this.viewBytes(bufferView) : this.linkedBytes(uri);
}
numbers(index, columns) {
const accessor = this.json.accessors[index];
const values = this.rows(accessor, columns);
const { sparse } = accessor;
if (!sparse) return values;
const { count } = sparse;
const changes = this.rows({ ...accessor, byteOffset: 0, ...sparse.values, count }, columns);
this.rows({ type: "SCALAR", ...sparse.indices, count }, 1).forEach((row, change) =>
values.set(changes.subarray(change * columns, (change + 1) * columns), row * columns));
return values;
}
rows({ bufferView, byteOffset = 0, componentType, type, count, normalized }, columns) {
if (count > MAX_ACCESSOR_ROWS) throw new Error("it is too large");
const values = new Float64Array(count * columns);
if (bufferView === undefined) return values;
const [size, reader, one] = COMPONENTS[componentType];
const stride = this.json.bufferViews[bufferView].byteStride ?? size * (Number(type[3]) || 1);
const bytes = this.viewBytes(bufferView);
const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
return values.map((_, index) => {
const at = byteOffset + Math.floor(index / columns) * stride + (index % columns) * size;
return view[reader](at, true) / (normalized ? one : 1);
});
}
linkedBytes(uri) {
if (uri.startsWith("data:")) return decodeBase64(uri.slice(uri.indexOf(",") + 1));
const name = decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1));
const bytes = this.companions.get(name);
if (!bytes) throw new Error(`it needs another file, ${name}; drop them together`);
return bytes;
}
}
async function readGltf(bytes, companions) {
const file = new GltfDocument(bytes, companions);
const { nodes, meshes, scenes, scene = 0 } = file.json;
const parts = [];
const visited = new Set();
const visit = (index, worldFromParent) => {
if (visited.has(index)) return;
visited.add(index);
const matrix = multiply(worldFromParent, nodeMatrix(nodes[index]));
for (const primitive of meshes?.[nodes[index].mesh]?.primitives ?? []) {
const isLines = !Object.values(GLTF_MODES).includes(primitive.mode ?? GLTF_MODES.triangles);
if (!isLines) parts.push(readPrimitive(file, primitive, matrix));
}
for (const child of nodes[index].children ?? []) visit(child, matrix);
};
for (const root of scenes?.[scene]?.nodes ?? []) visit(root, IDENTITY);
return Promise.all(parts);
}
function nodeMatrix({ matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale }) {
const axes = columnsOf(IDENTITY).slice(0, 3).map((axis, index) => {
const twist = cross(rotation, axis);
const turned = plus(plus(axis, twist, 2 * rotation[3]), cross(rotation, twist), 2);
return turned.map((value) => value * (scale?.[index] ?? 1));
});
return matrix ?? fromAxes(axes, translation);
}
async function readPrimitive(file, primitive, matrix) {
const read = ( name,  columns) =>
name in primitive.attributes ? file.numbers(primitive.attributes[name], columns) : undefined;
const material = file.json.materials?.[primitive.material ?? -1] ?? {};
const { baseColorFactor, baseColorTexture } = material.pbrMetallicRoughness ?? {};
const source = file.json.textures?.[baseColorTexture?.index]?.source;
const uvSet = baseColorTexture?.texCoord ?? 0;
const uvs = source === undefined ? undefined : read(`TEXCOORD_${uvSet}`, 2);
const positions = file.numbers(primitive.attributes.POSITION, 3);
const [normals, colors] = [read("NORMAL", 3), read("COLOR_0", 3)];
const [x, y, z] = columnsOf(matrix);
const side = Math.sign(dot(cross(x, y), z));
const cofactors = [cross(y, z), cross(z, x), cross(x, y)].map((v) => plus([0, 0, 0], v, side));
const usesAlpha = (material.alphaMode ?? "OPAQUE") !== "OPAQUE";
return {
positions: moved(positions, matrix),
normals: normals && moved(normals, fromAxes(cofactors, [0, 0, 0])),
colors: (colors || baseColorFactor) && Uint8Array.from(positions, (_, index) =>
levelFromLinear((colors?.[index] ?? 1) * (baseColorFactor?.[index % 3] ?? 1))),
uvs: uvs && new Float32Array(uvs),
indices: readTriangles(file, primitive, positions.length / 3, side < 0),
image: uvs && (await partImage(file.imageBytes(source), usesAlpha)),
};
}
function moved(rows, matrix) {
const result = new Float32Array(rows.length);
for (let at = 0; at < rows.length; at += 3) {
result.set(transform(matrix, [rows[at], rows[at + 1], rows[at + 2]]).slice(0, 3), at);
}
return result;
}
function readTriangles(file, { indices, mode = GLTF_MODES.triangles }, vertexCount, isMirrored) {
if (mode === GLTF_MODES.points) return undefined;
const order = indices === undefined ? [...Array(vertexCount).keys()] : file.numbers(indices, 1);
const count = mode === GLTF_MODES.triangles ? Math.floor(order.length / 3) : order.length - 2;
return new Uint32Array(3 * count).map((_, index) => {
const face = Math.floor(index / 3);
const isReversed = isMirrored !== (mode === GLTF_MODES.strip && face % 2 === 1);
const corner = isReversed ? 2 - (index % 3) : index % 3;
if (mode === GLTF_MODES.triangles) return order[3 * face + corner];
return order[mode === GLTF_MODES.fan && corner === 0 ? 0 : face + corner];
});
}
const PLY_TYPES = new Map(Object.entries({
char: "int8", uchar: "uint8", short: "int16", ushort: "uint16", int: "int32", uint: "uint32",
float: "float32", double: "float64",
}));
function readPly(bytes) {
const start = new TextDecoder("latin1").decode(bytes.subarray(0, 65536));
const header = /^ply[^]*?\bend_header[ \t]*\r?\n/.exec(start)?.[0];
if (!header) throw new RangeError("no header");
const next = plyNumbers(bytes.subarray(header.length), header);
const [positions, colors, indices] = [[], [], []];
for (const { name, count, properties } of plyElements(header)) {
const colorScale = properties.find((p) => p.name === "red")?.type.startsWith("f") ? 255 : 1;
for (let row = 0; row < count && properties.length > 0; row++) {
const values = {};
for (const { name, type, countType } of properties) {
values[name] = [];
for (let left = countType ? next(countType) : 1; left > 0; left--) {
values[name].push(next(type));
}
}
const { x, y, z, red, green, blue } = values;
if (name === "vertex") positions.push(x[0], y[0], z[0]);
if (name === "vertex" && red) colors.push(...[red, green, blue].map(([v]) => v * colorScale));
if (name !== "face") continue;
indices.push(...fanTriangles(values.vertex_indices ?? values.vertex_index));
}
}
return [{
positions: new Float32Array(positions),
colors: colors.length > 0 ? new Uint8Array(colors) : undefined,
indices: indices.length > 0 ? new Uint32Array(indices) : undefined,
}];
}
function plyElements(header) {
const found = [];
for (const line of header.split("\n")) {
const [keyword, ...words] = line.trim().split(/\s+/);
if (keyword === "element") found.push({ name: words[0], count: +words[1], properties: [] });
if (keyword !== "property") continue;
const [name, type, countType] = words.reverse();
found[found.length - 1].properties.push({ name, type: PLY_TYPES.get(type) ?? type, countType });
}
return found;
}
function plyNumbers(body, header) {
let at = 0;
if (/^format\s+ascii/m.test(header)) {
const words = new TextDecoder().decode(body).trim().split(/\s+/);
return () => {
if (at >= words.length) throw new Error("it is cut short");
return Number(words[at++]);
};
}
const view = new DataView(body.buffer, body.byteOffset);
const isLittleEndian = /^format\s+binary_little/m.test(header);
return (name) => {
const type = PLY_TYPES.get(name) ?? name;
const size = Number(type.replace(/\D+/, "")) / 8;
const reader = Reflect.get(view, `get${type[0].toUpperCase()}${type.slice(1)}`);
at += size;
return reader.call(view, at - size, isLittleEndian);
};
}
const READERS = new Map(
Object.entries({ glb: readGltf, gltf: readGltf, obj: readObj, ply: readPly, stl: readStl }));
function sortFiles(files) {
const companions = files.filter((file) => /\.(bin|png|jpe?g|mtl)$/i.test(file.name));
const models = files.filter((file) => !companions.includes(file));
return { models: models.length > 0 ? models : files, companions };
}
async function readModelFile(file, companions) {
const extension = file.name.slice(file.name.lastIndexOf(".") + 1).toLowerCase();
const reader = READERS.get(extension);
if (!reader) {
throw new Error("the page reads GLB, glTF, OBJ, PLY and STL; scanloom convert makes them");
}
const damaged = new Error(`it is damaged, or not in ${extension.toUpperCase()} format`);
let parts;
try {
const others = new Map();
for (const other of companions) others.set(other.name, await bytesOf(other));
parts = await reader(await bytesOf(file), others);
} catch (error) {
throw error instanceof Error && error.constructor === Error ? error : damaged;
}
parts = parts.filter((part) => (part.indices ?? part.positions).length > 0);
if (parts.length === 0) throw new Error("it holds no shapes");
if (!parts.every(isSound)) throw damaged;
return parts;
}
async function bytesOf(file) {
return new Uint8Array(await file.arrayBuffer());
}
function isSound({ positions, normals, uvs, indices }) {
const count = positions.length / 3;
return count > 0 && positions.every(Number.isFinite) && !indices?.some((index) => index >= count)
&& (!normals || normals.length === 3 * count) && (!uvs || uvs.length === 2 * count);
}
function readObj(bytes) {
const [positions, indices] = [[], []];
for (const line of new TextDecoder().decode(bytes).split(/[\r\n]+/)) {
const [keyword, ...words] = line.split("#")[0].trim().split(/\s+/);
if (keyword === "v") positions.push(Number(words[0]), Number(words[1]), Number(words[2]));
if (keyword !== "f") continue;
const corners = words.map((word) => parseInt(word, 10) || 0)
.map((number) => (number < 0 ? positions.length / 3 + number : number - 1));
indices.push(...fanTriangles(corners));
}
return [{ positions: new Float32Array(positions), indices: new Uint32Array(indices) }];
}
function readStl(bytes) {
const view = new DataView(bytes.buffer);
const count = view.getUint32(80, true);
const words = () =>
[...new TextDecoder().decode(bytes).matchAll(/vertex\s+(\S+)\s+(\S+)\s+(\S+)/gi)];
const positions = bytes.length >= 84 + 50 * count
? new Float32Array(9 * count).map((_, index) =>
view.getFloat32(96 + 50 * Math.floor(index / 9) + 4 * (index % 9), true))
: new Float32Array(words().flatMap((match) => match.slice(1).map(Number)));
const indices = new Uint32Array(3 * Math.floor(positions.length / 9)).map((_, index) => index);
return [{ positions, indices }];
}
function followFiles(view, title, changed) {
const place = async (files, pixel) => {
const { models, companions } = sortFiles([...(files ?? [])]);
for (const file of models) {
try {
if (!view) throw new Error("this page has no floor to stand it on");
const parts = await readModelFile(file, companions);
view.place(file.name, parts, document.body.dataset.tab === "model" ? pixel : undefined);
choose("tab", "model");
} catch (error) {
tell(`${file.name} cannot be placed: ${causeOf(error)}.`);
}
changed();
}
};
for (const type of ["dragover", "dragleave", "drop"]) {
addEventListener(type, (event) => {
event.preventDefault();
document.body.classList.toggle("is-dropping", type === "dragover");
});
}
addEventListener("drop", (event) => {
const { left, top } = element("stage").getBoundingClientRect();
place(event.dataTransfer?.files, [event.clientX - left, event.clientY - top]);
});
element("add").addEventListener("click", () => input("chooser").click());
input("chooser").addEventListener("change", () => {
place(input("chooser").files);
input("chooser").value = "";
});
element("save").addEventListener("click", () => view && saveScene(view, title));
}
function saveScene({ parts, layout, furniture }, title) {
const shift = fromAxes(columnsOf(IDENTITY).slice(0, 3), layout.origin);
const pieces = furniture.pieces.map(({ name, parts, worldFromModel }) =>
({ name, parts, matrix: multiply(shift, worldFromModel), isLit: true }));
const file = writeGlb([{ name: title, parts, matrix: shift, isLit: false }, ...pieces]);
const link = document.createElement("a");
link.download = `${title.replace(/\.\w+$/, "")}-furnished.glb`;
link.href = URL.createObjectURL(file);
link.click();
setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
const TAP_SLACK_PIXELS = 6;
function followGestures(surface, target, changed) {
const pointers = new Map();
let travel = 0;
const placeOf = ( event) => {
const box = surface.getBoundingClientRect();
return [event.clientX - box.left, event.clientY - box.top];
};
surface.addEventListener("pointerdown", (event) => {
const [x, y] = placeOf(event);
surface.setPointerCapture(event.pointerId);
pointers.set(event.pointerId, [x, y]);
travel = pointers.size > 1 || event.button !== 0 ? Infinity : 0;
if (travel === 0) target().press?.(x, y);
changed();
});
surface.addEventListener("pointermove", (event) => {
const before = pointers.get(event.pointerId);
if (!before) return;
const [x, y] = placeOf(event);
const [dx, dy] = [x - before[0], y - before[1]];
const other = [...pointers.values()].find((place) => place !== before);
pointers.set(event.pointerId, [x, y]);
travel += Math.hypot(dx, dy);
if (travel < TAP_SLACK_PIXELS) return;
if (other) pinch(target(), other, before, [x, y]);
else if (event.shiftKey || event.buttons > 1) target().pan(dx, dy);
else target().drag(dx, dy, x, y);
changed();
});
surface.addEventListener("pointerup", (event) => {
const [x, y] = placeOf(event);
if (pointers.delete(event.pointerId) && travel < TAP_SLACK_PIXELS) target().tap?.(x, y);
changed();
});
surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
surface.addEventListener("contextmenu", (event) => event.preventDefault());
surface.addEventListener("wheel", (event) => {
event.preventDefault();
target().zoom(Math.exp(event.deltaY * (event.deltaMode === 0 ? 0.0015 : 0.04)));
changed();
}, { passive: false });
}
function pinch(target, still, from, to) {
const gap = ( [x, y]) => Math.hypot(x - still[0], y - still[1]) + 1;
target.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
target.zoom(gap(from) / gap(to));
}
const LONGEST_STEP_SECONDS = 0.25;
function giveUp(text) {
Object.assign(element("cover"), { textContent: text, hidden: false });
document.body.setAttribute("aria-busy", "false");
}
function animator(draw) {
let isAsked = false;
let previous = 0;
const ask = () => {
if (isAsked) return;
isAsked = true;
previous = performance.now();
document.body.setAttribute("aria-busy", "true");
requestAnimationFrame(step);
};
const step = () => {
const now = performance.now();
isAsked = draw(Math.min((now - previous) / 1000, LONGEST_STEP_SECONDS));
previous = now;
if (isAsked) requestAnimationFrame(step);
else document.body.setAttribute("aria-busy", "false");
};
return ask;
}
async function openModel(gl, poses, changed) {
const [block] = takeBlocks("scene");
if (!block) return null;
const { layout } = block.description;
const cells = layout.cutaway?.cells;
const cutCells = cells ? await block.table(cells, Uint32Array) : new Uint32Array(1);
const parts = await unpackParts(block);
const view = new ModelView(gl, { parts, layout, cutCells, poses }, changed);
for (const piece of takeBlocks("furniture")) {
view.place(piece.description.name, await unpackParts(piece));
}
return view;
}
function offerPlan() {
const [block] = takeBlocks("plan");
if (!block) return;
element("plan").setAttribute("src", `data:image/svg+xml;base64,${block.base64}`);
element("plan-switch").hidden = false;
const putAway = () => Object.assign(element("shows-plan"), { checked: false });
for (const control of document.querySelectorAll("[name=view], #measures")) {
control.addEventListener("click", putAway);
}
}
function introduce({ title, note }, facts) {
document.title = `${title} · Scanloom`;
element("title").textContent = title;
element("summary").textContent = [note && "Thinned", ...facts].filter(Boolean).join(" · ");
Object.assign(element("note"), { textContent: note ?? "", hidden: !note });
element("cover").hidden = true;
}
async function openPage(gl) {
const page = takeBlocks("page")[0].description;
const frames = takeBlocks("frame");
let redraw = () => {};
const changed = () => redraw();
const model = await openModel(gl, frames.map((frame) => frame.description.pose), changed);
const player = page.player ? new PlayerView(gl, frames, page.player, changed) : null;
const shown = () =>
(choice("tab") === "player" ? player : model);
choose("tab", player ? "player" : "model");
element("tabs").hidden = !(player && model);
offerPlan();
gl.enable(gl.DEPTH_TEST);
redraw = animator((seconds) => {
Object.assign(document.body.dataset, { tab: choice("tab"), view: choice("view") });
labelSliders();
beginPicture(gl);
const isMoving = shown().draw(seconds);
element("hint").textContent = shown().hint;
return isMoving;
});
const gestureTarget = () => (player && shown() === player ? player.camera : shown());
followGestures(element("stage"),  (gestureTarget), changed);
followFiles(model, page.title, changed);
for (const type of ["input", "click"]) addEventListener(type, changed);
new ResizeObserver(changed).observe(element("canvas"));
introduce(page,
[player ? counting(frames.length, "frame") : "", model ? describeParts(model.parts) : ""]);
changed();
}
function start() {
const canvas =  (element("canvas"));
const gl = canvas.getContext("webgl2");
if (!gl) return giveUp("This page needs WebGL2, which this browser lacks or has turned off.");
if (!("DecompressionStream" in window)) return giveUp("This browser is too old for this page.");
canvas.addEventListener("webglcontextlost", () =>
giveUp("The browser took back its graphics memory. Reload the page to go on."));
openPage(gl).catch((error) => giveUp(`This page cannot be shown: ${causeOf(error)}`));
}
start();
</script>
</body>
</html>

"""##
}
