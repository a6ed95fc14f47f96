// swift-format-ignore-file
// Made by scripts/embed_web.py from Web/. Edit that.

enum PageTemplate {
  static let beforeTitle = ##"""
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover">
<meta http-equiv="Content-Security-Policy"
content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">

"""##

  static let beforeData = ##"""
<style>
:root {
--back: #e9e6e1;
--panel: #fff;
--raised: #f1efeb;
--line: #dedad3;
--text: #23262b;
--faint: #5f636b;
--accent: #1f63d6;
--alarm: #c62f24;
--shadow: 0 1px 2px #0000001a, 0 6px 24px #0000001a;
--gap: 16px;
accent-color: var(--accent);
}
* { box-sizing: border-box; margin: 0; }
[hidden],
body:not([data-tab="player"]) .player,
body:not([data-tab="model"]) .model,
body:not([data-view="walk"]) .walk,
:is(p, ul, #viewpoints):empty { display: none !important; }
body {
background: var(--back); color: var(--text);
font: 14px/1.4 system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif;
-webkit-tap-highlight-color: transparent;
}
/* What shows until the script has run, and wherever it cannot. */
#still { max-width: 1000px; margin: auto; padding: 28px 16px; text-align: center; }
#still h1 { font-size: 24px; white-space: normal; overflow-wrap: anywhere; }
#still p { margin: 6px 0; color: var(--faint); }
#still img { display: block; max-width: 100%; margin: 20px auto; border-radius: 12px; }
#app {
position: fixed; inset: 0; display: grid; grid-template: "main" minmax(0, 1fr) / minmax(0, 1fr);
background: var(--back); color: var(--text);
}
main { grid-area: main; position: relative; display: flex; overflow: hidden; }
#canvas, #plan, #marks { position: absolute; inset: 0; width: 100%; height: 100%; pointer-events: none; }
#stage {
position: relative; flex: 1; overflow: hidden; outline-offset: -2px; cursor: grab; touch-action: none;
user-select: none; -webkit-user-select: none;
}
body:not(.uses-keys) :is(#stage, #sheet), #sheet:focus { outline: none; }
body[data-tab="model"]:is([data-sheet="measure"], [data-sheet="paint"]) #stage { cursor: crosshair; }
body[data-view="plan"] main { background: #fbfaf8; }
body[data-view="plan"] #canvas { visibility: hidden; }
body.is-dropping main::after {
content: "Drop to place it"; position: absolute; inset: 12px; display: grid; place-content: center;
border: 2px dashed var(--accent); border-radius: 14px; background: #fffc; font-size: 18px;
pointer-events: none;
}
header {
position: absolute; z-index: 2; inset: var(--gap) var(--gap) auto; display: grid; gap: 8px 16px;
grid-template: "heading views actions" / minmax(0, 1fr) auto minmax(0, 1fr); align-items: start;
pointer-events: none;
}
#heading, #views, #actions, #dock, #sheet, #corner > *, #viewpoints button {
border-radius: 14px; background: var(--panel); box-shadow: var(--shadow); pointer-events: auto;
}
#heading { grid-area: heading; justify-self: start; max-width: 100%; padding: 7px 16px 8px; }
h1, #summary, li span, #viewpoints button { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
h1 { font-size: 17px; font-weight: 600; line-height: 1.3; letter-spacing: -0.01em; }
#summary, .small, #clock, .slider output, li small, dl, .field { color: var(--faint); font-size: 12.5px; }
#views { grid-area: views; padding: 5px; }
#views label { min-height: 36px; padding: 0 16px; border-radius: 10px; color: var(--text); }
#views label:has(:checked) { background: var(--text); color: var(--panel); box-shadow: none; }
#actions { grid-area: actions; justify-self: end; display: flex; padding: 5px; }
#actions button { width: 38px; padding: 0; }
#dock {
position: absolute; z-index: 2; bottom: var(--gap); left: 50%; translate: -50%; display: flex; gap: 2px;
padding: 6px;
}
#dock > * { min-height: 42px; padding: 0 15px; }
#dock .switch { gap: 10px; margin-left: 6px; border-left: 1px solid var(--line); white-space: nowrap; }
:is(#actions, #dock) button { background: none; }
:is(#actions, #dock) [aria-expanded="true"] { background: #e4edfc; color: var(--accent); }
#corner { position: absolute; top: 86px; left: var(--gap); display: grid; gap: 8px; justify-items: start; }
#corner select { width: auto; min-width: 110px; border: 0; }
#minimap { width: 190px; height: 160px; cursor: pointer; }
#foot {
position: absolute; inset: auto var(--gap) 80px; display: grid; gap: 8px; justify-items: center;
grid-template-columns: minmax(0, 1fr); pointer-events: none;
}
#hint, #panels span {
padding: 4px 11px; border-radius: 13px; background: #23262bb8; color: #fff; font-size: 12.5px;
text-align: center; user-select: none; -webkit-user-select: none;
}
#viewpoints { display: flex; gap: 6px; max-width: 100%; overflow-x: auto; scrollbar-width: none; }
#viewpoints button { display: block; flex: none; max-width: 200px; border-radius: 20px; box-shadow: inset 0 0 0 1px var(--line); }
#message {
position: absolute; z-index: 3; top: 110px; left: 50%; translate: -50%; width: max-content;
max-width: min(92%, 560px); padding: 10px 16px; border-radius: 12px; background: #23262b; color: #fff;
overflow-wrap: anywhere; pointer-events: none;
}
#sheet {
position: absolute; z-index: 2; top: 74px; right: var(--gap); width: 312px; max-height: calc(100% - 156px);
padding: 16px; overflow-y: auto; overscroll-behavior: contain;
}
#close { position: absolute; z-index: 1; top: 10px; right: 10px; width: 36px; padding: 0; background: none; color: var(--faint); }
section, section > :is(.player, .model) { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; }
h2, #piece-name { font-size: 16px; font-weight: 600; }
h2 { margin-bottom: 2px; }
h3 { margin-top: 6px; color: var(--faint); font-size: 12.5px; font-weight: 600; }
#piece-name { width: calc(100% - 26px); min-height: 34px; margin: -5px -7px; padding: 0 6px; text-overflow: ellipsis; }
#piece-name:not(:hover, :focus) { border-color: #0000; }
#piece-sizes, #catalogue { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 6px; }
#piece-sizes label { position: relative; color: var(--faint); font-size: 12.5px; }
#piece-sizes span { position: absolute; right: 9px; bottom: 9px; }
#catalogue button, .icons button { flex-direction: column; gap: 2px; padding: 7px 0 5px; font-size: 12.5px; }
#catalogue svg { scale: 1.4; margin: 7px; stroke-width: 1.25; }
#clash { padding: 7px 10px; border-radius: 8px; background: #fdeceb; color: var(--alarm); overflow-wrap: anywhere; }
.row { display: flex; gap: 6px; }
.row > * { flex: 1 1 0; min-width: 0; }
.row > .primary { flex: none; }
ul { padding: 0; }
li { display: flex; align-items: center; border-top: 1px solid var(--raised); }
li button { padding: 0 6px; background: none; }
li > :first-child { flex: 1; min-width: 0; display: flex; align-items: center; justify-content: space-between; gap: 8px; }
li > :not(:first-child) { color: var(--faint); }
li small { white-space: nowrap; }
li.is-removed span { color: var(--faint); text-decoration: line-through; }
dl { display: grid; grid-template-columns: auto 1fr; gap: 4px 12px; margin-top: 6px; }
dt { color: var(--text); }
summary, .switch { cursor: pointer; }
button, .button, .toggle, .segments label {
position: relative; display: flex; align-items: center; justify-content: center; gap: 8px;
min-height: 36px; padding: 0 12px; border: 0; border-radius: 9px; background: var(--raised);
color: inherit; font: inherit; white-space: nowrap; cursor: pointer; user-select: none;
-webkit-user-select: none; touch-action: manipulation;
}
button svg {
flex: none; width: 24px; height: 24px; scale: 0.88; fill: none; stroke: currentColor; stroke-width: 1.7;
stroke-linecap: round; stroke-linejoin: round;
}
button:disabled { opacity: 0.35; pointer-events: none; }
.primary { background: var(--accent); color: #fff; font-weight: 600; }
select, input:is(:not([type]), [type="number"]) {
width: 100%; min-height: 36px; padding: 0 9px; border: 1px solid var(--line); border-radius: 8px;
background: var(--panel); color: var(--text); font: inherit; font-size: 14px;
}
[type="number"] { appearance: textfield; }
[type="number"]::-webkit-inner-spin-button { display: none; }
[type="number"]:invalid { border-color: var(--alarm); }
[type="color"] { width: 22px; height: 24px; padding: 0; border: 0; background: none; }
.segments { display: flex; padding: 3px; border-radius: 10px; background: var(--raised); }
.segments label { flex: auto; min-height: 30px; padding: 0 4px; border-radius: 7px; background: none; color: var(--faint); }
.segments input, .toggle input { position: absolute; inset: 0; width: 100%; height: 100%; opacity: 0; cursor: inherit; }
.segments label:has(:checked) { background: var(--panel); color: var(--text); box-shadow: 0 1px 3px #0003; }
:is(.toggle, .segments label):has(:focus-visible), :focus-visible { outline: 2px solid var(--accent); }
.slider { display: grid; grid-template-columns: 1fr auto; align-items: baseline; }
.slider input { grid-column: span 2; width: 100%; height: 24px; }
.switch { display: flex; align-items: center; justify-content: space-between; min-height: 28px; }
.switch input {
flex: none; appearance: none; width: 36px; height: 22px; border-radius: 11px; cursor: pointer;
background: radial-gradient(circle, #fff 8px, #0000 9px) left / 22px no-repeat #a9abb0;
}
.switch :checked { background-color: var(--accent); background-position: right; }
.swatches { display: grid; grid-template-columns: repeat(7, minmax(0, 1fr)); gap: 8px; justify-items: center; }
.swatches button { width: 100%; max-width: 36px; min-height: 0; aspect-ratio: 1; padding: 0; border-radius: 50%; box-shadow: inset 0 0 0 1px #0002; }
.swatches [aria-pressed="true"] { box-shadow: 0 0 0 2px var(--panel), 0 0 0 4px var(--text); }
/* The frame player is dark, since its pictures are judged by their colours. */
body[data-tab="player"] #app {
color-scheme: dark; --back: #14171c; --panel: #232832; --raised: #14171c; --line: #333a46; --text: #e9ecf1;
--faint: #9aa4b2; --accent: #4a9df0; --shadow: none;
grid-template: "header header" auto "main sheet" minmax(0, 1fr) "dock sheet" auto / minmax(0, 1fr) auto;
}
body[data-tab="player"] header { position: static; grid-area: header; margin: var(--gap) var(--gap) 8px; }
body[data-tab="player"] #sheet { position: relative; inset: 0; grid-area: sheet; width: 272px; max-height: none; margin: 0 var(--gap) var(--gap) 0; }
body[data-tab="player"] #foot { bottom: 10px; }
#transport { grid-area: dock; display: flex; align-items: center; gap: 10px; padding: 9px var(--gap) var(--gap); }
#scrubber { flex: 1; min-width: 0; }
#clock { min-width: 9.5em; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
#play { width: 44px; background: var(--panel); }
#play::after {
content: ""; width: 13px; height: 14px; background: currentColor; pointer-events: none;
clip-path: polygon(10% 0, 100% 50%, 10% 100%);
}
#play:has(:checked)::after { clip-path: path("M1 0h4v14h-4zM8 0h4v14h-4z"); }
#panels { display: flex; flex-direction: column; justify-content: center; gap: 8px; padding: 8px; }
#panels button {
flex: none; width: min(24vw, (100vh - 170px) / 3 * var(--aspect)); min-height: 0; padding: 0;
aspect-ratio: var(--aspect); border-radius: 0; background: none; cursor: zoom-in;
}
#panels span { position: absolute; bottom: 5px; left: 5px; }
#panels [aria-pressed="true"] {
position: absolute; inset: 0; width: 100%; height: 100%; aspect-ratio: auto; cursor: zoom-out;
}
body[data-tab="player"] main:has(#panels [aria-pressed="true"]) :is(#stage, #foot, [aria-pressed="false"]) { display: none; }
@media (hover: hover) {
:is(#sheet, #dock, #actions) button:hover, #views label:hover { background-image: linear-gradient(#80808018, #80808018); }
}
@media (pointer: coarse) {
button, .button, .toggle, .switch { min-height: 42px; }
.segments label, .slider input { min-height: 36px; }
/* Safari zooms in on a smaller field. */
select, input:is(:not([type]), [type="number"]) { min-height: 40px; font-size: 16px; }
}
@media (max-width: 720px) {
:root { --gap: 10px; }
#app, body[data-tab="player"] #app { grid-template: "header" auto "main" minmax(0, 1fr) "sheet" auto "dock" auto / 100%; }
header {
position: static; grid-area: header; gap: 2px 4px; margin: 0 !important; padding: 6px 4px 8px 14px;
grid-template: "heading actions" "views views" / minmax(0, 1fr) auto; align-items: center; background: var(--panel);
}
#heading, #views, #actions, #dock { padding: 0; border-radius: 0; box-shadow: none; }
#views { margin: 4px 10px 0 -4px; padding: 3px; border-radius: 12px; background: var(--raised); }
#views label { min-height: 34px; padding: 0; flex: 1; }
#dock {
position: static; grid-area: dock; translate: none; gap: 0; border-top: 1px solid var(--line);
padding: 5px 6px max(5px, env(safe-area-inset-bottom));
}
#dock > *, #dock .switch { flex: 1; flex-direction: column; justify-content: center; gap: 2px; margin: 0; padding: 4px 0; border: 0; font-size: 11.5px; }
#dock input { margin: 1px; }
#sheet, body[data-tab="player"] #sheet {
position: relative; inset: 0; grid-area: sheet; width: auto; max-height: 40vh; margin: 0; padding: 14px 14px 10px;
border-radius: 16px 16px 0 0; box-shadow: 0 -4px 18px #00000014;
}
#close { top: 4px; right: 6px; }
/* The picture must not shift each time that the list grows. */
body[data-sheet="measure"] #sheet { height: 212px; }
.wide { display: none; }
.icons button { flex-direction: row; gap: 2px; padding: 0; }
#corner { top: var(--gap); }
#minimap { width: 120px; height: 120px; }
#foot { bottom: var(--gap); }
#message, body[data-tab="player"] #foot { top: var(--gap); bottom: auto; }
body:not([data-sheet=""]) #viewpoints { display: none; }
main { flex-direction: column; }
#panels { flex-direction: row; gap: 6px; }
#panels button:not([aria-pressed="true"]) { width: min((100vw - 28px) / 3, 18vh * var(--aspect)); }
#panels span { bottom: 2px; left: 2px; padding: 1px 5px; font-size: 10.5px; }
}
</style>
</head>
<body aria-busy="true">
<div id="app" hidden>
<svg hidden><defs>
<path id="i-undo" d="M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3"/>
<path id="i-redo" d="m15 5 5 5-5 5m5-5H10a5 5 0 0 0 0 10h3"/>
<path id="i-save" d="M12 4v11m-4-4 4 4 4-4M5 16v4h14v-4"/>
<path id="i-menu" d="M4 7h16M4 12h16M4 17h16"/>
<path id="i-close" d="m6 6 12 12M18 6 6 18"/>
<path id="i-turn" d="M19 13a7 7 0 1 1-2.5-5.4L19 10m0-5v5h-5"/>
<path id="i-copy" d="M9 9h11v11H9zM15 5V4H4v11h1"/>
<path id="i-bin" d="M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13"/>
<path id="i-paint" d="M4 4h13v5H4zM17 6.5h3V12h-9.5v3M9 15h3v6H9z"/>
<path id="i-measure" d="M3 16 16 3l5 5L8 21zM7 12l2 2m1-5 2 2m1-5 2 2"/>
<path id="i-views" d="M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6"/>
<path id="i-bed" d="M3 19V6m0 10h18v3-6a3 3 0 0 0-3-3h-7v6M3 13h8M5.5 10.5h3"/>
<path id="i-sofa" d="M5 11V8a2 2 0 0 1 2-2h10a2 2 0 0 1 2 2v3M2 17v-4a2 2 0 0 1 4 0v1h12v-1a2 2 0 0 1 4 0v4zM5 17v2m14-2v2"/>
<path id="i-table" d="M2 7h20v3H2zM5 10v9m14-9v9"/>
<path id="i-chair" d="M7 21V3h9v10M7 8h9M7 13h11v8M7 16h11"/>
<path id="i-wardrobe" d="M5 3h14v17H5zM12 3v17M9.5 10v3m5-3v3M7 20v1m10-1v1"/>
<path id="i-box" d="m12 3 8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9"/>
</defs></svg>
<header>
<div id="heading"><h1 id="title"></h1><p id="summary"></p></div>
<div id="views" class="segments" role="radiogroup" aria-label="View">
<label class="has-model"><input type="radio" name="view" value="orbit" checked>3D</label>
<label class="has-room"><input type="radio" name="view" value="walk">Walk</label>
<label class="has-model"><input type="radio" name="view" value="top">Top</label>
<label class="has-plan"><input type="radio" name="view" value="plan">Plan</label>
<label class="has-frames"><input type="radio" name="view" value="frames">Frames</label>
</div>
<div id="actions">
<button id="undo" class="model" aria-label="Undo" title="Undo"><svg><use href="#i-undo"/></svg></button>
<button id="redo" class="model" aria-label="Redo" title="Redo"><svg><use href="#i-redo"/></svg></button>
<button data-opens="save" class="model" aria-label="Save" title="Save"><svg><use href="#i-save"/></svg></button>
<button data-opens="menu" aria-label="Menu" title="Menu"><svg><use href="#i-menu"/></svg></button>
</div>
</header>
<main>
<canvas id="canvas"></canvas>
<div id="stage" tabindex="0" role="application" aria-label="The scan" aria-describedby="hint">
<svg id="plan" class="model" aria-hidden="true"></svg>
<svg id="marks" class="model" aria-hidden="true"></svg>
</div>
<div id="panels" class="player">
<button id="photograph" aria-pressed="false"><span>Photograph</span></button>
<button id="depth" aria-pressed="false"><span>Depth</span></button>
<button id="confidence" aria-pressed="false"><span>Confidence</span></button>
</div>
<div id="corner" class="model">
<select id="storey" class="has-storeys" aria-label="Storey"></select>
<svg id="minimap" class="walk has-walls" role="img" aria-label="Where you stand"></svg>
</div>
<div id="foot">
<p id="hint"></p>
<div id="viewpoints" class="model" role="group" aria-label="Saved views"></div>
</div>
<p id="message" role="alert" hidden></p>
</main>
<footer id="transport" class="player">
<label id="play" class="toggle"><input type="checkbox" id="plays" aria-label="Play"></label>
<input type="range" id="scrubber" min="0" value="0" aria-label="Frame">
<output id="clock"></output>
</footer>
<nav id="dock" class="model" aria-label="Tools">
<button data-opens="furnish"><svg><use href="#i-sofa"/></svg>Furnish</button>
<button data-opens="paint" class="has-paint"><svg><use href="#i-paint"/></svg>Paint</button>
<button data-opens="measure"><svg><use href="#i-measure"/></svg>Measure</button>
<button data-opens="views"><svg><use href="#i-views"/></svg>Views</button>
<label class="switch has-pieces"><input type="checkbox" role="switch" id="empties">Empty room</label>
</nav>
<aside id="sheet" tabindex="-1">
<button id="close" aria-label="Close"><svg><use href="#i-close"/></svg></button>
<section data-sheet="furnish">
<h2>Add a piece</h2>
<div id="catalogue">
<button value="bed"><svg><use href="#i-bed"/></svg>Bed</button>
<button value="sofa"><svg><use href="#i-sofa"/></svg>Sofa</button>
<button value="table"><svg><use href="#i-table"/></svg>Table</button>
<button value="chair"><svg><use href="#i-chair"/></svg>Chair</button>
<button value="wardrobe"><svg><use href="#i-wardrobe"/></svg>Wardrobe</button>
<button value="box"><svg><use href="#i-box"/></svg>Box</button>
</div>
<button id="add" title="GLB, glTF, OBJ, PLY or STL">From a file…</button>
<input type="file" id="chooser" multiple hidden>
<p class="small is-whole">This scan is in one piece, so what stands in it cannot be moved.</p>
<h3 id="pieces-heading">In the room</h3>
<ul id="pieces"></ul>
</section>
<section data-sheet="piece">
<input id="piece-name" aria-label="Name" maxlength="200" autocomplete="off">
<p id="piece-size"></p>
<div id="piece-sizes">
<label>Width<input type="number" min="0.1" step="any" inputmode="decimal" required><span></span></label>
<label>Depth<input type="number" min="0.1" step="any" inputmode="decimal" required><span></span></label>
<label>Height<input type="number" min="0.1" step="any" inputmode="decimal" required><span></span></label>
</div>
<div id="finishes" class="swatches" role="group" aria-label="Colour"></div>
<label class="slider wide">Angle<output></output>
<input type="range" id="turn" min="-180" max="180" value="0" data-unit="°"></label>
<div class="row icons">
<button id="quarter"><svg><use href="#i-turn"/></svg>Turn</button>
<button id="copy"><svg><use href="#i-copy"/></svg>Copy</button>
<button id="put-back"><svg><use href="#i-undo"/></svg>Put back</button>
<button id="remove"><svg><use href="#i-bin"/></svg>Remove</button>
</div>
<p id="clash" role="status"></p>
</section>
<section data-sheet="paint">
<h2>Paint</h2>
<select id="wall" aria-label="Wall"></select>
<div id="paints" class="swatches" role="group" aria-label="Paint"></div>
<div class="row">
<label class="button">Any colour<input type="color" id="any-paint" value="#9fb4a3"></label>
<button id="strip">As scanned</button>
</div>
</section>
<section data-sheet="measure">
<h2>Measure</h2>
<div class="row">
<div class="segments" role="radiogroup" aria-label="Measure">
<label><input type="radio" name="measure" value="length" checked>Length</label>
<label><input type="radio" name="measure" value="area">Area</label>
</div>
<div class="segments" role="radiogroup" aria-label="Units">
<label><input type="radio" name="units" value="meters" checked>Metres</label>
<label><input type="radio" name="units" value="feet">Feet</label>
</div>
</div>
<label class="switch">Snap to corners and planes<input type="checkbox" role="switch" id="snaps" checked></label>
<ul id="measurements" aria-live="polite"></ul>
</section>
<section data-sheet="views">
<h2>Saved views</h2>
<div class="row">
<input id="view-name" aria-label="Name of the view" placeholder="Name this view" maxlength="60" autocomplete="off">
<button id="keep-view" class="primary">Save view</button>
</div>
<ul id="saved-views"></ul>
<button id="reset">Reset the view</button>
</section>
<section data-sheet="save">
<h2>Save</h2>
<label class="field">Title<input id="new-title" maxlength="200" autocomplete="off"></label>
<button id="save-page" class="primary">Save as a page</button>
<p class="small">One file to send. It opens offline, just as you leave it.</p>
<div class="row">
<button id="save-glb">Save as GLB</button>
<button id="save-plan" class="has-drawing">Save the plan</button>
</div>
</section>
<section data-sheet="menu">
<div class="player">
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
<h3>Least confidence</h3>
<div class="segments" role="radiogroup" aria-label="Least confidence">
<label><input type="radio" name="level" value="0">Low</label>
<label><input type="radio" name="level" value="1">Medium</label>
<label><input type="radio" name="level" value="2">High</label>
</div>
<h3>Upsampling</h3>
<div class="segments" role="radiogroup" aria-label="Upsampling">
<label><input type="radio" name="upsampling" value="1" checked>Off</label>
<label><input type="radio" name="upsampling" value="2">2×</label>
<label><input type="radio" name="upsampling" value="4">4×</label>
</div>
<h3>Motion</h3>
<label class="slider">Depth rate<output></output>
<input type="range" id="rate" min="1" max="30" value="30" data-unit=" a second"
data-max="Every frame"></label>
<label class="switch">Smooth depth over time<input type="checkbox" role="switch" id="smooths"></label>
<label class="switch">Sway the camera<input type="checkbox" role="switch" id="sways"></label>
</div>
<div class="model">
<h2>Display</h2>
<div class="segments" role="radiogroup" aria-label="Colour">
<label class="has-colors"><input type="radio" name="coloring" value="photo" checked>Photo</label>
<label><input type="radio" name="coloring" value="clay">Clay</label>
<label><input type="radio" name="coloring" value="height">Height</label>
<label><input type="radio" name="coloring" value="normal">Normal</label>
</div>
<label class="slider is-cloud">Point size<output></output>
<input type="range" id="point-size" min="0.2" max="4" step="0.1" value="1" data-unit="×"></label>
<label class="switch has-room">Doll’s house<input type="checkbox" role="switch" id="cuts" checked></label>
<label class="switch is-mesh">Wireframe<input type="checkbox" role="switch" id="wireframe"></label>
<label class="switch has-frames">Camera’s path<input type="checkbox" role="switch" id="shows-path"></label>
<details class="wide">
<summary>Keys</summary>
<dl>
<dt>Arrows</dt><dd>Turn the view, walk, or move the piece or the crosshair</dd>
<dt>+ and −</dt><dd>Zoom</dd>
<dt>N</dt><dd>Next piece</dd>
<dt>R</dt><dd>Turn the piece</dd>
<dt>Delete</dt><dd>Remove it</dd>
<dt>Enter</dt><dd>Measure at the crosshair</dd>
<dt>Ctrl Z</dt><dd>Undo; with Shift, redo</dd>
<dt>Esc</dt><dd>Close</dd>
</dl>
</details>
<p id="place" class="small walk"></p>
</div>
<p id="counts" class="small"></p>
<p id="note" class="small"></p>
</section>
</aside>
</div>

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
function isTyping({ target }) {
return target instanceof HTMLInputElement && ["text", "number"].includes(target.type);
}
function isForControl(event) {
const is = ( selector) =>
event.target instanceof Element && event.target.matches(selector);
return event.ctrlKey || event.metaKey || event.altKey || isTyping(event) || is("select")
|| (event.key.startsWith("Arrow") && is("[type=range], [type=radio]"))
|| (["Enter", " "].includes(event.key) && is("button, input, summary"));
}
function onClick(id, action) {
element(id).addEventListener("click", action);
}
function offer(applies) {
for (const [name, isOffered] of Object.entries(applies)) {
for (const control of elements(`.${name}`)) control.toggleAttribute("hidden", !isOffered);
}
}
function make(tag, properties, ...children) {
const made = Object.assign(document.createElement(tag), properties);
made.append(...children);
return made;
}
const listContents = new Map();
function fillList(id, rows, childFor) {
if (listContents.get(id) === JSON.stringify(rows)) return;
listContents.set(id, JSON.stringify(rows));
const focused = elements(`#${id} button`).findIndex((at) => at === document.activeElement);
element(id).replaceChildren(...rows.map(childFor));
const buttons = elements(`#${id} button`);
if (focused >= 0) (buttons[focused] ?? buttons.pop() ?? element("sheet")).focus();
}
function iconButton(icon, label, onclick) {
const picture =  (elements("#close svg")[0].cloneNode(true));
picture.children[0].setAttribute("href", `#i-${icon}`);
const button = make("button", { title: label, onclick }, picture);
button.setAttribute("aria-label", label);
return button;
}
function offerSwatches(id, colors, choose) {
element(id).append(...Object.entries(colors).map(([title, value]) => {
const button = make("button", { title, value, onclick: () => choose(value) });
button.setAttribute("aria-label", title);
button.style.backgroundColor = value;
return button;
}));
}
function markSwatch(id, color) {
for (const button of elements(`#${id} button`)) {
button.setAttribute("aria-pressed", String(button.getAttribute("value") === color));
}
}
function refill(field, value) {
if (field !== document.activeElement) Object.assign(field, { value });
}
function mayMove() {
return !matchMedia("(prefers-reduced-motion: reduce)").matches;
}
function isNarrow() {
return matchMedia("(max-width: 720px)").matches;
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
function unitOf(vector) {
return plus([0, 0, 0], vector, 1 / (Math.hypot(...vector) || 1));
}
function atHeight([x, , z], y) {
return [x, y, z];
}
function meanOf(points) {
return points.reduce((sum, point) => plus(sum, point, 1 / points.length), [0, 0, 0]);
}
function wrapAngle(radians) {
return radians - 2 * Math.PI * Math.round(radians / (2 * Math.PI));
}
function squaredTo(other, radians) {
return radians + wrapAngle(4 * (other - radians)) / 4;
}
function areaVector(corners) {
const spokes = corners.map((corner) => minus(corner, corners[0]));
return spokes.slice(1).reduce((sum, spoke, at) => plus(sum, cross(spokes[at], spoke), 0.5),
[0, 0, 0]);
}
function clipPolygon(corners, height) {
return corners.flatMap((corner, index) => {
const next = corners[(index + 1) % corners.length];
const [here, there] = [height(corner), height(next)];
const kept = here >= 0 ? [corner] : [];
if (here * there >= 0) return kept;
return [...kept, plus(corner, minus(next, corner), here / (here - there))];
});
}
function encloses(outline, [x, , z]) {
let isInside = false;
for (let at = 0, before = outline.length - 1; at < outline.length; before = at++) {
const a = outline[at];
const b = outline[before];
if (a[2] > z === b[2] > z) continue;
if (x < a[0] + ((z - a[2]) / (b[2] - a[2])) * (b[0] - a[0])) isInside = !isInside;
}
return isInside;
}
function cheapest(items, cost) {
let [best, least] = [-1, Infinity];
items.forEach((item, index) => {
const value = cost(item);
if (value < least) [best, least] = [index, value];
});
return best < 0 ? undefined : items[best];
}
class Shot {
constructor({ eye, axes, focal, near, far, isFlat = false }, { width, height }) {
this.eye = eye;
this.axes = axes;
this.focal = focal;
this.isFlat = isFlat;
this.near = near;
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
projectShape(corners) {
const inFront = this.isFlat
? corners : clipPolygon(corners, (at) => this.depthOf(at) - this.near);
return inFront.map((corner) => this.project(corner) ?? [0, 0]);
}
depthOf(point) {
return dot(minus(this.eye, point), this.axes[2]);
}
metersPerPixel(point) {
return (2 * (this.isFlat ? 1 : this.depthOf(point))) / (this.focal * this.height);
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
towards(other, share) {
const eased = share * share * (3 - 2 * share);
return Object.assign(new OrbitCamera(this.span, this.focal), {
isTop: this.isTop, target: plus(this.target, minus(other.target, this.target), eased),
azimuth: this.azimuth + wrapAngle(other.azimuth - this.azimuth) * eased,
elevation: this.elevation + (other.elevation - this.elevation) * eased,
distance: this.distance * (other.distance / this.distance) ** eased,
});
}
frame(points, { width, height }, margins) {
const [right, up, back] = this.axes;
const slope = ( pixels,  margin) =>
Math.max(pixels - 2 * margin, pixels / 10) / (this.focal * Math.min(width, height));
const offsets = points.map((point) => minus(point, this.target));
const wedge = ( axis,  slopes) => {
const reaches = [1, -1].map((way, edge) => offsets.reduce((most, offset) => Math.max(most,
way * dot(offset, axis) + (this.isTop ? 0 : slopes[edge] * dot(offset, back))), -Infinity));
const distance = (reaches[0] + reaches[1]) / (slopes[0] + slopes[1]);
return { axis, slopes, reaches, distance };
};
const wedges = [
wedge(right, [slope(width, margins.right), slope(width, margins.left)]),
wedge(up, [slope(height, margins.top), slope(height, margins.bottom)]),
];
this.distance = Math.max(this.span / 4, ...wedges.map(({ distance }) => distance));
for (const { axis, slopes, reaches } of points.length > 0 ? wedges : []) {
const shift = (reaches[0] - reaches[1] + (slopes[1] - slopes[0]) * this.distance) / 2;
this.target = plus(this.target, axis, shift);
}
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
zoom(factor, offCenter = [0, 0]) {
const before = this.distance;
this.distance = clamp(before * factor, this.span / 500, this.span * 20);
const growth = this.distance / before;
if (this.isTop) this.pan(offCenter[0] * (growth - 1), offCenter[1] * (growth - 1));
this.metersPerPixel *= growth;
}
}
const RUG_METERS = 0.1;
const TOUCH_METERS = 0.02;
function axesOf({ turn }) {
return cameraAxes(turn, 0);
}
function worldFromBox(box) {
return fromAxes(axesOf(box), box.place);
}
function footprintOf(box) {
const [[right, , front], [width, , depth]] = [axesOf(box), box.size];
return [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, z]) =>
plus(plus(box.place, right, (x * width) / 2), front, (z * depth) / 2));
}
function reachOf(box, direction) {
const [[right, , front], [width, , depth]] = [axesOf(box), box.size];
return (Math.abs(dot(right, direction)) * width + Math.abs(dot(front, direction)) * depth) / 2;
}
function distanceToBox(box, point) {
const [[right, , front], offset] = [axesOf(box), minus(point, box.place)];
const [x, z, [width, , depth]] = [dot(offset, right), dot(offset, front), box.size];
const rectangles = box.cover ?? [[-width / 2, -depth / 2, width / 2, depth / 2]];
return Math.sqrt(rectangles.reduce((least, [x0, z0, x1, z1]) => Math.min(least,
Math.max(x0 - x, x - x1, 0) ** 2 + Math.max(z0 - z, z - z1, 0) ** 2), Infinity));
}
function blocksOf(box) {
const [right, , front] = axesOf(box);
return box.cover?.map(([x0, z0, x1, z1]) => ({
place: plus(plus(box.place, right, (x0 + x1) / 2), front, (z0 + z1) / 2), turn: box.turn,
size: [x1 - x0, box.size[1], z1 - z0],
})) ?? [box];
}
function isRug({ size: [width, height, depth] }) {
return height < RUG_METERS && Math.min(width, depth) > 3 * height;
}
function boxesOverlap(a, b) {
const shared = Math.min(a.place[1] + a.size[1], b.place[1] + b.size[1])
- Math.max(a.place[1], b.place[1]);
if (shared < TOUCH_METERS || isRug(a) || isRug(b) || !footprintsOverlap(a, b)) return false;
const others = blocksOf(b);
return blocksOf(a).some((block) => others.some((other) => footprintsOverlap(block, other)));
}
function footprintsOverlap(a, b) {
const offset = minus(a.place, b.place);
return [a, b].map(axesOf).flatMap(([right, , front]) => [right, front]).every((axis) =>
Math.abs(dot(offset, axis)) < reachOf(a, axis) + reachOf(b, axis) - TOUCH_METERS);
}
const COVER_CELL_METERS = 0.1;
const [LEAST_COVER_SQUARE_METERS, MOST_COVER_SHARE] = [1, 0.7];
function coverOf(parts, box) {
const [width, , depth] = box.size;
if (width * depth < LEAST_COVER_SQUARE_METERS) return undefined;
const [columns, rows] = [width, depth].map((meters) => Math.ceil(meters / COVER_CELL_METERS));
const isTaken = Array.from({ length: rows }, () => Array(columns).fill(false));
const boxFromWorld = invertPose(worldFromBox(box));
const cell = ( share,  count) =>
clamp(Math.floor((share + 0.5) * count), 0, count - 1);
for (const { positions, indices } of parts) {
for (let at = 0; indices && at < indices.length; at += 3) {
const corners = [0, 1, 2].map((corner) =>
transform(boxFromWorld, vectorAt(positions, indices[at + corner])));
for (const [x, , z] of pointsOver(corners)) {
isTaken[cell(z / depth, rows)][cell(x / width, columns)] = true;
}
}
}
const count = isTaken.flat().filter(Boolean).length;
if (count === 0 || count > MOST_COVER_SHARE * columns * rows) return undefined;
return rectanglesOf(isTaken).map((edges) => edges.map((edge, side) =>
Number((side % 2 ? (edge / rows - 0.5) * depth : (edge / columns - 0.5) * width).toFixed(3))));
}
function pointsOver([a, b, c]) {
const longest = Math.max(distanceBetween(a, b), distanceBetween(a, c));
const steps = Math.ceil((1.5 * longest) / COVER_CELL_METERS) || 1;
const points = [];
for (let i = 0; i <= steps; i++) {
for (let j = 0; i + j <= steps; j++) {
points.push(plus(plus(a, minus(b, a), i / steps), minus(c, a), j / steps));
}
}
return points;
}
function rectanglesOf(isTaken) {
const rectangles = [];
isTaken.forEach((cells, row) => {
for (let left = cells.indexOf(true), right; left >= 0; left = cells.indexOf(true, right)) {
right = [...cells, false].indexOf(false, left);
const run = [left, right, row].join();
const above = rectangles.find((other) => [other[0], other[2], other[3]].join() === run);
if (above) above[3]++;
else rectangles.push([left, row, right, row + 1]);
}
});
return rectangles;
}
class Design {
constructor(state) {
this.state = state;
this.history = [JSON.stringify(state)];
this.position = 0;
}
static fresh(title, pieces) {
return new Design(
{ title, pieces, isEmptied: false, paints: {}, measurements: [], viewpoints: [] });
}
get pieces() {
const { pieces, isEmptied } = this.state;
return pieces.filter((piece) => !piece.isRemoved && !(isEmptied && piece.home));
}
addPiece(facts) {
const piece = { ...facts, id: Math.max(0, ...this.state.pieces.map(({ id }) => id)) + 1 };
this.state.pieces.push(piece);
return piece;
}
commit() {
const text = JSON.stringify(this.state);
if (text === this.history[this.position]) return;
this.history.splice(++this.position, Infinity, text);
}
forgetHistory() {
[this.history, this.position] = [[JSON.stringify(this.state)], 0];
}
canTravel(steps) {
return this.position + steps in this.history;
}
travel(steps) {
this.commit();
if (!this.canTravel(steps)) return;
this.position += steps;
this.state = JSON.parse(this.history[this.position]);
}
}
function isAtHome({ home, place, turn }) {
return home?.turn === turn && home.place.every((value, axis) => value === place[axis]);
}
const USUAL = { ceilingMeters: 2.5, headMeters: 2.05, thicknessMeters: 0.12 };
const THICKEST_WALL_METERS = 0.5;
const SLAB_METERS = 0.12;
class Building {
constructor(plan, origin) {
this.origin = origin;
this.storeys = (plan.storeys ?? [plan]).map(( storey) => {
const floorY = storey.floor_level - origin[1];
const topY = floorY + (storey.ceiling_height ?? USUAL.ceilingMeters);
return { name: storey.name ?? "", floorY, topY };
});
this.walls = [];
this.rooms = plan.rooms.map(( room) => this.readRoom(room));
this.storeys.forEach((_, storey) => {
for (const wall of plan.storeys?.[storey].partitions ?? []) this.readPartition(wall, storey);
});
for (const kind of ["door", "window", "passage"]) {
for (const opening of plan[`${kind}s`] ?? []) this.readOpening(opening, kind);
}
this.steps = (plan.stairs ?? []).flatMap(( { storey, steps }) =>
steps.map(( step) =>
({ storey, height: step.height, outline: this.onFloor(step.outline, storey) })));
}
onFloor(planPoints, storey) {
const { origin, storeys } = this;
return planPoints.map(([x, z]) => [x - origin[0], storeys[storey].floorY, z - origin[2]]);
}
readRoom({ name, area, storey = 0, outline, islands = [], walls, ceiling_height: height }) {
const room = {
name, area, storey, riseMeters: 0, outline: this.onFloor(outline, storey),
islands: islands.map(( island) => this.onFloor(island, storey)),
};
for (const loop of [room.outline, ...room.islands]) {
const faces = loop.map((start, at) => this.addWall(start, loop[(at + 1) % loop.length],
{ room, storey, height, ...(loop === room.outline ? walls[at] : {}) }));
faces.forEach((face, at) => mitre(face, faces[(at + 1) % faces.length]));
}
return room;
}
readPartition({ start, end, thickness }, storey) {
const ends = this.onFloor([start, end], storey);
const meters = thickness ?? USUAL.thicknessMeters / 2;
for (const [from, to] of [ends, [ends[1], ends[0]]]) {
const [x, , z] = unitOf(minus(to, from));
const [a, b] = [from, to].map((point) => plus(point, [-z, 0, x], meters / 2));
this.addWall(a, b, { room: this.roomAt(a), storey, thickness: meters }).isPartition = true;
}
}
addWall(start, end, { room, storey, height, thickness, unknown = [] }) {
const along = unitOf(minus(end, start));
const normal = [-along[2], 0, along[0]];
const meters = Math.max(thickness ?? USUAL.thicknessMeters, 0.02);
const wall = {
index: this.walls.length, storey, room, start, end, along, normal, unseen: unknown,
length: distanceBetween(start, end), height: height ?? this.storeys[storey].topY - start[1],
thickness: meters, isShared: Boolean(thickness), isPartition: false, openings: [],
backEnds: [start, end].map((point) => plus(point, normal, -meters)),
};
this.walls.push(wall);
return wall;
}
readOpening({ start, end, storey = 0, sill, height }, kind) {
for (const wall of this.wallsOn(storey)) {
const [a, b] = this.onFloor([start, end], storey).map((point) => onWall(wall, point));
const [from, to] = [a[0], b[0]].map((u) => clamp(u, 0, wall.length)).sort((u, v) => u - v);
const isInWall = [a, b].every(([, , out]) => out > -THICKEST_WALL_METERS && out < 0.12);
if (!isInWall || to - from < 0.7 * distanceBetween(a, b)) continue;
const usualTop = kind === "passage" ? wall.height : USUAL.headMeters;
wall.openings.push({ kind, from, to, bottom: sill, top: height ? sill + height : usualTop });
}
}
storeyAt(y) {
let storey = this.storeys.length - 1;
while (storey > 0 && y < this.storeys[storey].floorY - SLAB_METERS) storey--;
return storey;
}
wallsOn(storey) {
return this.walls.filter((wall) => wall.storey === storey);
}
roomsOn(storey) {
return this.rooms.filter((room) => room.storey === storey);
}
roomAt(point) {
const storey = this.storeyAt(point[1]);
return this.rooms.find((room) => room.storey === storey && encloses(room.outline, point));
}
wallNear(point, reachMeters) {
return cheapest(this.wallsOn(this.storeyAt(point[1])), (wall) => {
const meters = distanceToWall(wall, point);
return meters <= reachMeters ? meters : Infinity;
});
}
get azimuth() {
const longest = cheapest(this.walls, ({ length, unseen }) =>
unseen.reduce((sum, [from, to]) => sum + to - from, -length));
return longest ? Math.atan2(-longest.along[2], longest.along[0]) : 0;
}
}
function onWall({ start, along, normal }, point) {
const offset = minus(point, start);
return [dot(offset, along), offset[1], dot(offset, normal)];
}
function offWall({ start, along, normal }, [meters, up, out]) {
return atHeight(plus(plus(start, along, meters), normal, out), start[1] + up);
}
function distanceToWall({ start, along, length }, point) {
const x = point[0] - start[0];
const z = point[2] - start[2];
const meters = clamp(x * along[0] + z * along[2], 0, length);
return Math.sqrt((x - meters * along[0]) ** 2 + (z - meters * along[2]) ** 2);
}
function wallBand(wall, [from, to]) {
const back = ( meters) => offWall(wall, [meters, 0, -wall.thickness]);
return [
offWall(wall, [from, 0, 0]), offWall(wall, [to, 0, 0]),
to > wall.length - 1e-3 ? wall.backEnds[1] : back(to),
from < 1e-3 ? wall.backEnds[0] : back(from),
];
}
function spansWithout(wall, gaps) {
return gaps.reduce((spans, [from, to]) =>
spans.flatMap(([a, b]) => [[a, Math.min(b, from)], [Math.max(a, to), b]])
.filter(([a, b]) => b - a > 0.01), [[0, wall.length]]);
}
function mitre(first, second) {
const sine = dot(first.along, second.normal);
if (Math.abs(sine) < 0.5) return;
const lack = dot(minus(second.backEnds[0], first.backEnds[1]), second.normal);
first.backEnds[1] = second.backEnds[0] = plus(first.backEnds[1], first.along, lack / sine);
}
const SLIDE_METERS = 0.04;
const CONTACT_METERS = 1e-4;
const SNAP_METERS = 0.12;
const SNAP_RADIANS = 0.2;
function escapeFrom(box, wall) {
const [right, , front] = axesOf(box);
const offset = minus(box.place, midpoint(wall.start, wall.end));
const escapes = [wall.normal, right, front].map((axis) => {
const apart = dot(offset, axis);
const reach = reachOf(box, axis) + (Math.abs(dot(wall.along, axis)) * wall.length) / 2;
return { axis, way: apart < 0 ? -1 : 1, meters: reach - Math.abs(apart) };
});
const least = cheapest(escapes, ({ meters }) => meters);
if (!least || least.meters < CONTACT_METERS) return null;
return plus([0, 0, 0], least.axis, least.way * least.meters);
}
function wallsAround(box, building) {
const room = building.roomAt(box.place);
return room ? building.walls.filter((wall) => wall.room === room) : [];
}
function clearOf(box, walls) {
let { place } = box;
for (let round = 0; round < 12; round++) {
const before = place;
for (const wall of walls) place = plus(place, escapeFrom({ ...box, place }, wall) ?? [0, 0, 0]);
if (distanceBetween(place, before) === 0) {
const cleared = { ...box, place };
return walls.some((wall) => escapeFrom(cleared, wall)) ? null : cleared;
}
}
return null;
}
function settledPlace(box, building) {
const cleared = building && clearOf(box, wallsAround(box, building));
return cleared && building.roomAt(cleared.place) ? cleared.place : box.place;
}
function slidPlace(box, wanted, building) {
if (fitsInRoom({ ...box, place: wanted }, building)) return wanted;
const walls = wallsAround(box, building);
let slid = walls.length > 0 && clearOf(box, walls);
if (!slid) return settledPlace({ ...box, place: wanted }, building);
const stride = Math.max(Math.min(SLIDE_METERS, box.size[0] / 3, box.size[2] / 3), 0.002);
for (let step = 0; step < 2000; step++) {
const left = distanceBetween(wanted, slid.place);
const place = plus(slid.place, minus(wanted, slid.place), Math.min(stride / left, 1));
const next = clearOf({ ...box, place }, walls);
if (!next || distanceBetween(wanted, next.place) > left - CONTACT_METERS / 10) break;
slid = next;
}
return slid.place;
}
function facingIntoRoom(box, building) {
const wall = building.wallNear(box.place, Infinity);
const facesWall = wall && dot(axesOf(box)[2], wall.normal) < -0.5;
return facesWall ? { ...box, turn: wrapAngle(box.turn + Math.PI) } : box;
}
function fitsInRoom(box, building) {
const walls = wallsAround(box, building);
return walls.length > 0 && !walls.some((wall) => escapeFrom(box, wall));
}
function snappedToWalls(box, building) {
const around = wallsAround(box, building);
const gapTo = ( wall,  moved) =>
onWall(wall, moved.place)[2] - reachOf(moved, wall.normal);
const skewTo = ( { along }) =>
squaredTo(Math.atan2(-along[2], along[0]), box.turn) - box.turn;
const near = around.filter((wall) => {
const [gap, [along]] = [gapTo(wall, box), onWall(wall, box.place)];
return gap > -0.01 && gap < SNAP_METERS && along > 0 && along < wall.length
&& Math.abs(skewTo(wall)) < SNAP_RADIANS;
}).sort((a, b) => gapTo(a, box) - gapTo(b, box));
if (near.length === 0) return { box, walls: [] };
const side = near.find((wall) => Math.abs(dot(wall.normal, near[0].normal)) < 0.5);
const walls = side ? [near[0], side] : [near[0]];
const drawn = walls.reduce(
(moved, wall) => ({ ...moved, place: plus(moved.place, wall.normal, -gapTo(wall, moved)) }),
{ ...box, turn: box.turn + skewTo(near[0]) });
const cleared = clearOf(drawn, around);
return cleared ? { box: cleared, walls } : { box, walls: [] };
}
function clashesOf(piece, pieces, building) {
const isHome = isAtHome(piece);
const names = pieces.filter((other) =>
other !== piece && !(isHome && isAtHome(other)) && boxesOverlap(piece, other))
.map(({ name }) => name);
const walls = building && !isHome ? wallsAround(piece, building) : [];
const isInWall = walls.some((wall) => Math.hypot(...(escapeFrom(piece, wall) ?? [])) > 0.01);
return isInWall ? ["a wall", ...names] : names;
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
const INCH_METERS = 0.0254;
function usesFeet() {
return choice("units") === "feet";
}
function lengthText(meters) {
if (!usesFeet()) {
return meters < 0.1 ? `${(meters * 1000).toFixed(1)} mm` : `${meters.toFixed(2)} m`;
}
const halves = Math.round((2 * meters) / INCH_METERS);
if (halves < 8) return `${(meters / INCH_METERS).toFixed(2)}″`;
const inches = `${Math.floor((halves % 24) / 2)}${halves % 2 ? "½" : ""}″`;
return halves < 24 ? inches : `${Math.floor(halves / 24)}′ ${inches}`;
}
function areaText(squareMeters) {
const area = usesFeet() ? squareMeters / (12 * INCH_METERS) ** 2 : squareMeters;
return `${area.toFixed(area < 0.1 ? 4 : area < 20 ? 2 : 1)} ${usesFeet() ? "sq ft" : "m²"}`;
}
function sizeUnit() {
return usesFeet() ? { name: "in", meters: INCH_METERS } : { name: "cm", meters: 0.01 };
}
function sizeText([width, height, depth]) {
const { name, meters } = sizeUnit();
const numbers = [width, depth, height].map((length) => length / meters)
.map((number) => Number(number.toFixed(number < 5 ? 1 : 0)));
return `${numbers.join(" × ")} ${name}`;
}
const INKS = {
text: "#23262b", faint: "#6a6e75", accent: "#1f63d6", alarm: "#d8382b", ruler: "#ffc233",
};
const LETTER_WIDTH = 0.57;
const TAG_SIZE = 12.5;
class Pen {
constructor(target, shot) {
this.target = target;
this.shot = shot;
this.taken = [];
target.replaceChildren();
}
add(tag, attributes, text = "") {
const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
for (const [name, value] of Object.entries(attributes)) {
node.setAttribute(name, typeof value === "number" ? String(+value.toFixed(2)) : value);
}
node.textContent = text;
this.target.append(node);
}
shapes(outlines, style) {
const d = outlines.map((outline) => this.shot.projectShape(outline))
.filter((corners) => corners.length > 1)
.map((corners) => `M${corners.map((corner) => corner.map((v) => v.toFixed(1))).join("L")}`
+ (corners.length > 2 ? "Z" : ""));
if (d.length === 0) return;
this.add("path", { d: d.join(""), fill: "none", "stroke-linejoin": "round", ...style });
}
dot(point, r, style) {
const place = this.shot.project(point);
if (place) this.add("circle", { cx: place[0], cy: place[1], r, ...style });
}
write(text, [x, y], size, style, degrees = 0) {
const [cos, sin] = [Math.cos, Math.sin].map((of) => Math.abs(of((degrees * Math.PI) / 180)));
const width = textWidth(text, size);
const [wide, high] = [(width * cos + size * sin) / 2, (width * sin + size * cos) / 2];
if (this.taken.some(([left, top, right, bottom]) =>
x + wide > left && x - wide < right && y + high > top && y - high < bottom)) return false;
this.taken.push([x - wide, y - high, x + wide, y + high]);
const transform = `rotate(${degrees.toFixed(1)} ${x.toFixed(1)} ${y.toFixed(1)})`;
const setting = { x, y, dy: "0.35em", "font-size": size, "text-anchor": "middle", transform };
this.add("text", { ...setting, ...style }, text);
return true;
}
tag(text, point, fill, ink) {
const pixel = this.shot.project(point);
if (!pixel) return;
const [width, x] = [textWidth(text, TAG_SIZE) + 14, pixel[0]];
let y = pixel[1];
const covers = ( [left, top, right, bottom]) =>
x + width / 2 > left && x - width / 2 < right && y + 15 > top && y - 15 < bottom;
while (this.taken.some(covers)) y += 4;
this.add("rect", { x: x - width / 2, y: y - 11, width, height: 22, rx: 11, fill });
this.write(text, [x, y], TAG_SIZE, { fill: ink, "font-weight": 600 });
}
tagLine(text, [from, to], fill, ink) {
const [a, b] = [from, to].map((end) => this.shot.project(end));
const isLong = a && b && Math.hypot(a[0] - b[0], a[1] - b[1]) > textWidth(text, TAG_SIZE) + 36;
if (isLong) this.tag(text, midpoint(from, to), fill, ink);
}
}
function textWidth(text, size) {
return text.length * size * LETTER_WIDTH;
}
const FILLS = {
paper: "#fbfaf8", floor: "#f1ebe0", wall: "#3c3f45", unseen: "#cfccc6", glass: "#cfe4f3",
scanned: "#ffffff", added: "#dbe7fb", clashing: "#fbd9d5",
};
const PICTURE_SIZE = { width: 1000, height: 760 };
function drawPlan(pen, { scene, design }, storey, hasWords) {
const { building } = scene;
if (!building) return;
const [walls, rooms] = [building.wallsOn(storey), building.roomsOn(storey)];
drawWalls(pen, walls.filter((wall) => !wall.isPartition));
for (const { outline, islands } of rooms) {
pen.shapes([outline], { fill: FILLS.floor, class: "room" });
pen.shapes(islands, { fill: FILLS.wall });
}
drawWalls(pen, walls.filter((wall) => wall.isPartition));
for (const wall of walls.filter(({ index }) => design.state.paints[index])) {
const line = [0, wall.length].map((meters) => offWall(wall, [meters, 0, 0.03]));
const stroke = design.state.paints[wall.index];
pen.shapes([line], { stroke, "stroke-width": hasWords ? 4 : 2 });
}
const steps = building.steps.filter((step) => [storey, storey - 1].includes(step.storey));
pen.shapes(steps.map(({ outline }) => outline), { fill: FILLS.paper, stroke: INKS.faint });
const pieces = planPieces(scene, design, storey);
for (const piece of pieces) {
const clashes = !isAtHome(piece) && clashesOf(piece, design.pieces, building).length > 0;
const isHanging = scene.isHanging(piece);
const outlines = (isHanging ? [piece] : blocksOf(piece)).map(footprintOf);
const fill = FILLS[clashes ? "clashing" : piece.home ? "scanned" : "added"];
pen.shapes(outlines, {
class: "piece", stroke: clashes ? INKS.alarm : INKS.faint,
"stroke-width": (hasWords ? 1 : 0.5) * (isHanging ? 1 : 2),
"stroke-dasharray": isHanging ? "3 3" : "none",
});
if (!isHanging || clashes) pen.shapes(outlines, { fill });
}
if (!hasWords) return;
for (const room of rooms) nameRoom(pen, room, building, pieces);
for (const wall of walls) writeLength(pen, wall, building);
for (const piece of pieces) namePiece(pen, piece);
}
function planPieces(scene, design, storey) {
return design.pieces.filter(({ place }) => scene.storeyOf(place) === storey)
.sort((a, b) => b.size[0] * b.size[2] - a.size[0] * a.size[2]);
}
function drawWalls(pen, walls) {
const bands = ( spansOf) =>
walls.flatMap((wall) => spansOf(wall).map((span) => wallBand(wall, span)));
const holes = ( wall,  ...kinds) =>
wall.openings.filter(({ kind }) => kinds.includes(kind)).map(({ from, to }) => [from, to]);
pen.shapes(bands((wall) => wall.unseen), { fill: FILLS.unseen });
pen.shapes(bands((wall) => spansWithout(wall, wall.unseen)),
{ fill: FILLS.wall, stroke: FILLS.wall, "stroke-width": 0.5 });
pen.shapes(bands((wall) => holes(wall, "door", "passage")),
{ fill: FILLS.floor, stroke: FILLS.floor, "stroke-width": 1.5 });
pen.shapes(bands((wall) => holes(wall, "window")), { fill: FILLS.glass, stroke: FILLS.wall });
}
function nameRoom(pen, room, building, pieces) {
const walls = building.walls.filter((wall) => wall.room === room);
const middle = meanOf(room.outline);
const places = walls.flatMap(({ start, end }) => [start, midpoint(start, end)])
.flatMap((rim) => [0, 0.2, 0.4, 0.6, 0.8].map((at) => plus(middle, minus(rim, middle), at)))
.filter((place) => encloses(room.outline, place));
const roomAround = ( place) => Math.min(1.2,
...walls.map((wall) => distanceToWall(wall, place)),
...pieces.map((piece) => distanceToBox(piece, place) + 0.2));
const best = cheapest(places, (place) =>
0.05 * Math.hypot(...minus(place, middle)) - roomAround(place)) ?? middle;
const [x, y] = pen.shot.project(best) ?? [0, 0];
pen.write(room.name, [x, y - 8], 14, { fill: INKS.text, "font-weight": 600 });
pen.write(areaText(room.area), [x, y + 9], 12, { fill: INKS.faint });
}
function writeLength(pen, wall, building) {
const [text, pixelMeters] = [lengthText(wall.length), pen.shot.metersPerPixel(wall.start)];
const isSeen = spansWithout(wall, wall.unseen).length > 0;
if (wall.isPartition || !isSeen || wall.length / pixelMeters < textWidth(text, 11.5) + 8) return;
const [outside, inside] = [-wall.thickness - 11 * pixelMeters, 11 * pixelMeters]
.map((meters) => offWall(wall, [wall.length / 2, 0, meters]));
const pixel = pen.shot.project(building.roomAt(outside) ? inside : outside) ?? [0, 0];
pen.write(text, pixel, 11.5, { fill: INKS.faint }, readingAngle(pen, wall.along));
}
function namePiece(pen, piece) {
const [right, , front] = cameraAxes(piece.turn, 0);
const along = piece.size[0] >= piece.size[2] ? right : front;
const pixelMeters = pen.shot.metersPerPixel(piece.place);
const [length, breadth] = [2 * reachOf(piece, along), Math.min(piece.size[0], piece.size[2])];
if (distanceToBox(piece, piece.place) > 0) return;
if (length / pixelMeters < textWidth(piece.name, 11) + 4 || breadth / pixelMeters < 14) return;
const pixel = pen.shot.project(piece.place) ?? [0, 0];
pen.write(piece.name, pixel, 11, { fill: INKS.text }, readingAngle(pen, along));
}
function readingAngle({ shot }, direction) {
const [from, to] = [[0, 0, 0], direction].map((point) => shot.project(point) ?? [0, 0]);
const degrees = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
return ((degrees + 460) % 180) - 100;
}
function drawMinimap(pen, view) {
const { storey, walker: { feet, azimuth } } = view.cameras;
drawPlan(pen, view, storey, false);
const reach = 26 * pen.shot.metersPerPixel(feet);
const rim = [-0.6, -0.3, 0, 0.3, 0.6].map((turn) =>
plus(feet, cameraAxes(azimuth + turn, 0)[2], -reach));
pen.shapes([[feet, ...rim]], { fill: INKS.accent, "fill-opacity": 0.3 });
pen.dot(feet, 4.5, { fill: INKS.accent, stroke: "#fff", "stroke-width": 1.5, class: "walker" });
}
function planPicture(view) {
if (!view.scene.building) return null;
const { width, height } = PICTURE_SIZE;
const picture = document.createElementNS("http://www.w3.org/2000/svg", "svg");
const viewBox = `0 0 ${width} ${height}`;
const attributes = { width, height, viewBox, "font-family": "Helvetica, Arial, sans-serif" };
for (const [name, value] of Object.entries(attributes)) picture.setAttribute(name, String(value));
const pen = new Pen(picture, view.cameras.mapShot(PICTURE_SIZE, 76));
pen.add("rect", { width, height, fill: FILLS.paper });
pen.write(view.design.state.title, [width / 2, 28], 18, { fill: INKS.text, "font-weight": 600 });
drawPlan(pen, view, view.cameras.storey, true);
view.ruler.drawKept(pen);
return new XMLSerializer().serializeToString(picture);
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
const FACE_SLACK_METERS = 0.025;
const FLOOR_SLACK_METERS = 0.06;
const FITTING_METERS = 0.3;
const CEILING_METERS = 0.45;
const STUB_METERS = 0.05;
const [CUT_COLOR, END_COLOR] = [[66, 68, 74], [112, 113, 117]];
function sortByWalls(parts, building) {
for (const part of parts) sortIntoSections(part, building);
const feet = new Map();
const faced = building.walls.filter((wall) => {
const heights = faceTriangles(parts, wall).flatMap(({ corners }) => corners.map(([, up]) => up))
.sort((a, b) => a - b);
if (heights.length === 0) return false;
wall.height = heights[heights.length - 1];
if (wall.room) feet.set(wall.room, Math.min(heights[0], feet.get(wall.room) ?? Infinity));
return true;
});
for (const [room, up] of feet) room.riseMeters = Math.abs(up) > FLOOR_SLACK_METERS ? up : 0;
return faced;
}
function sortIntoSections(part, building) {
const { positions, indices } = part;
if (!indices) return;
const walls = building.storeys.map((_, storey) => building.wallsOn(storey));
const groups = new Map();
for (let at = 0; at < indices.length; at += 3) {
const corners = [indices[at], indices[at + 1], indices[at + 2]];
const belonging = belongingOf(corners.map((row) => vectorAt(positions, row)), building, walls);
const key = `${belonging.role} ${belonging.storey} ${belonging.wall?.index}`;
if (!groups.has(key)) groups.set(key, { belonging, corners: [] });
groups.get(key)?.corners.push(...corners);
}
let start = 0;
part.sections = [...groups.values()].map(({ belonging, corners }) => {
indices.set(corners, start);
start += corners.length;
return { ...belonging, start: start - corners.length, count: corners.length };
});
}
function belongingOf(triangle, building, walls) {
const [middle, normal] = [meanOf(triangle), unitOf(areaVector(triangle))];
const storey = building.storeyAt(middle[1] + (normal[1] < -0.5 ? -FLOOR_SLACK_METERS : 0));
const { floorY, topY } = building.storeys[storey];
const face = walls[storey].find((wall) =>
dot(normal, wall.normal) > 0.9 && distanceToWall(wall, middle) < FACE_SLACK_METERS);
if (face) return { role: "face", storey, wall: face };
const isStair = building.steps.some((step) =>
step.storey === storey && encloses(step.outline, middle)) && normal[1] > -0.5;
if (isStair || middle[1] < floorY + FLOOR_SLACK_METERS) return { role: "base", storey };
const wall = cheapest(walls[storey], (other) => distanceToWall(other, middle));
const gap = wall ? distanceToWall(wall, middle) : Infinity;
const isInside = Boolean(building.roomAt(atHeight(middle, floorY)));
const ceilingY = floorY + (wall?.height ?? topY - floorY);
const isHigh = middle[1] > ceilingY - CEILING_METERS
&& (normal[1] < -0.5 || gap > FITTING_METERS);
if (isHigh || middle[1] > ceilingY) return { role: "ceiling", storey };
const isBase = isInside ? gap > FITTING_METERS : wall?.isShared && gap < wall.thickness;
return isBase ? { role: "base", storey } : { role: "fittings", storey, wall };
}
function faceTriangles(parts, wall) {
return parts.flatMap((part) => (part.sections ?? [])
.filter((section) => section.role === "face" && section.wall === wall)
.flatMap(({ start, count }) => Array.from({ length: count / 3 }, (_, index) => {
const rows = [...(part.indices?.subarray(start + 3 * index, start + 3 * index + 3) ?? [])];
const corners = rows.map((row) => onWall(wall, vectorAt(part.positions, row)));
return { part, rows, corners };
})));
}
function cutEdges(walls) {
const [positions, colors, indices] = [[], [], []];
const sections = [];
const addFace = (corners, color) => {
indices.push(...fanTriangles(corners.map((_, index) => positions.length / 3 + index)));
positions.push(...corners.flat());
colors.push(...corners.flatMap(() => color));
};
const addBlocks = (wall, role, spans, meters) => {
const start = indices.length;
for (const span of spans) {
const band = wallBand(wall, span).map((corner) => plus(corner, wall.normal, -0.006));
const top = band.map((corner) => plus(corner, [0, meters, 0]));
addFace(top, CUT_COLOR);
for (const side of role === "cap" ? [1, 3] : wall.isShared ? [] : [0, 1, 2, 3]) {
const next = (side + 1) % 4;
addFace([band[side], band[next], top[next], top[side]], END_COLOR);
}
}
sections.push({ role, wall, storey: wall.storey, start, count: indices.length - start });
};
for (const wall of walls) {
const doorways = wall.openings.filter(({ bottom }) => bottom < STUB_METERS);
const gaps = doorways.map(({ from, to }) => [from, to]);
addBlocks(wall, "cap", [[0, wall.length]], wall.height);
addBlocks(wall, "stub", spansWithout(wall, gaps), STUB_METERS + (wall.room?.riseMeters ?? 0));
}
return {
positions: new Float32Array(positions), colors: new Uint8Array(colors),
indices: new Uint32Array(indices), sections,
};
}
function isSeenFromBehind(wall, shot) {
return !shot.isFlat && onWall(wall, shot.eye)[2] < 0;
}
function isInDollsHouse({ role, storey, wall }, shownStorey, shot) {
if (storey > shownStorey || role === "ceiling") return false;
if (!wall) return true;
if (shot.isFlat) return role !== "cap" && storey === shownStorey;
if (role === "cap" && storey < shownStorey) return false;
return isSeenFromBehind(wall, shot) === (role === "stub");
}
const COAT_METERS = 0.003;
const LIGHT_CELL_METERS = 0.3;
const LIGHT = { contrast: 0.14, usual: 0.97, least: 0.84 };
const SHADE = { side: 0.09, edge: 0.07, edgeMeters: 0.25 };
const THUMBNAIL_PIXELS = 512;
const thumbnails = new WeakMap();
function coatOf(parts, wall, azimuth) {
const triangles = faceTriangles(parts, wall);
const patches = wall.openings.reduce(
(polygons, opening) => polygons.flatMap((polygon) => around(opening, polygon)),
triangles.map(({ corners }) => corners));
if (patches.length === 0) return null;
let count = 0;
const indices = patches.flatMap((patch) => fanTriangles(patch.map(() => count++)));
const corners = patches.flat();
const lifted = corners.flatMap((corner) => offWall(wall, plus(corner, [0, 0, COAT_METERS])));
const uvs = corners.flatMap(([along, up]) => [along / wall.length, up / wall.height]);
return {
positions: new Float32Array(lifted), uvs: new Float32Array(uvs).map((uv) => clamp(uv, 0, 1)),
indices: new Uint32Array(indices), image: lightImage(triangles, wall, azimuth),
};
}
function around({ from, to, bottom, top }, polygon) {
return [[0, from, 1], [0, to, -1], [1, bottom, 1], [1, top, -1]].map(([axis, edge, way]) => {
const outside = clipPolygon(polygon, (corner) => way * (edge - corner[axis]));
polygon = clipPolygon(polygon, (corner) => way * (corner[axis] - edge));
return outside;
}).filter((patch) => Math.hypot(...areaVector(patch)) > 1e-8);
}
function lightImage(triangles, wall, azimuth) {
const [width, height] = [wall.length, wall.height].map((meters) =>
Math.ceil((2 * meters) / LIGHT_CELL_METERS) || 1);
const samples = lightSamples(triangles);
const usual = samples.reduce((sum, { level, area }) => sum + level * area, 0)
/ samples.reduce((sum, { area }) => sum + area, 0);
const picture = new ImageData(width, height);
const turn = Math.atan2(wall.normal[0], wall.normal[2]) - azimuth;
for (let cell = 0; cell < width * height; cell++) {
const along = (((cell % width) + 0.5) / width) * wall.length;
const up = ((Math.floor(cell / width) + 0.5) / height) * wall.height;
let [sum, weights] = [1e-4 * usual, 1e-4];
for (const { place, level, area } of samples) {
const weight = area * Math.exp(-((place[0] - along) ** 2) - (place[1] - up) ** 2);
[sum, weights] = [sum + weight * level, weights + weight];
}
const light = LIGHT.usual * (sum / weights / usual || 1) ** LIGHT.contrast;
const shade = [along, wall.length - along, up, wall.height - up].reduce(
(sum, meters) => sum + SHADE.edge * Math.exp(-meters / SHADE.edgeMeters),
SHADE.side * Math.sin(turn) ** 2);
const level = 255 * clamp(light, LIGHT.least, 1) * (1 - shade);
picture.data.set([level, level, level, 255], 4 * cell);
}
const context = scratchCanvas(width, height);
context.putImageData(picture, 0, 0);
const bytes = decodeBase64(context.canvas.toDataURL().split(",")[1]);
return { bytes, type: "image/png", bitmap: picture, hasHoles: false };
}
function lightSamples(triangles) {
return triangles.flatMap(({ part, rows, corners }) => {
const area = Math.hypot(...areaVector(corners));
const count = Math.ceil(area / LIGHT_CELL_METERS ** 2);
return Array.from({ length: count }, (_, index) => {
const [reach, share] = [Math.sqrt((index + 0.5) / count), (0.618 * index + 0.5) % 1];
const weights = [1 - reach, reach * share, reach * (1 - share)];
const blend = ( values) =>
values.reduce((sum, value, at) => plus(sum, value, weights[at]), [0, 0, 0]);
const { uvs, image, colors } = part;
const color = image && uvs
? texelAt(image, blend(rows.map((row) => [uvs[2 * row], uvs[2 * row + 1], 0])))
: meanOf(rows.map((row) => [0, 1, 2].map((at) => colors?.[3 * row + at] ?? 255)));
return { place: blend(corners), level: color[0] + color[1] + color[2], area: area / count };
});
});
}
function texelAt(image, uv) {
const side = THUMBNAIL_PIXELS;
let pixels = thumbnails.get(image);
if (!pixels) {
const context = scratchCanvas(side, side);
context.drawImage( (image.bitmap), 0, 0, side, side);
pixels = context.getImageData(0, 0, side, side).data;
thumbnails.set(image, pixels);
}
const [x, y] = uv.map((share) => clamp(Math.floor(share * side), 0, side - 1));
return pixels.subarray(4 * (y * side + x));
}
function scratchCanvas(width, height) {
const canvas = Object.assign(document.createElement("canvas"), { width, height });
return  (
canvas.getContext("2d", { willReadFrequently: true }));
}
function levelsOf(color) {
return [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
}
const STILL_PIXELS = 1200;
const SETTINGS = ["units", "coloring", "cuts", "wireframe", "point-size", "shows-path", "snaps"];
function followSaving(view, original) {
const save = (ending, file) => async () => {
try {
download(await file(), view.design.state.title.replace(/\.[a-z]\w{2,3}$/i, "") + ending);
} catch (error) {
tell(`It cannot be saved: ${causeOf(error)}.`);
}
};
const drawing = original.querySelector("#drawing")?.getAttribute("src")?.split(",")[1] ?? "";
const plan = () => planPicture(view) ?? decodeBase64(drawing);
onClick("save-glb", save("-furnished.glb", () => sceneFile(view)));
onClick("save-page", save(".html", () => pageFile(view, original)));
onClick("save-plan", save("-plan.svg", () => new Blob([plan()], { type: "image/svg+xml" })));
input("new-title").addEventListener("input", () => {
view.design.state.title = input("new-title").value.trim() || view.design.state.title;
});
input("new-title").addEventListener("change", () => view.design.commit());
}
function download(file, name) {
const href = URL.createObjectURL(file);
make("a", { href, download: name }).click();
setTimeout(() => URL.revokeObjectURL(href), 60000);
}
function sceneFile({ scene, design }) {
const matrix = fromAxes(columnsOf(IDENTITY).slice(0, 3), scene.layout.origin);
const coats = scene.coatsOf(design).map(({ wall, drawable: { part }, color }) => {
const levels = levelsOf(color);
const colors = new Uint8Array(part.positions.length).map((_, index) => levels[index % 3]);
return { name: `paint-${wall.index + 1}`, parts: [{ ...part, colors }], matrix, isLit: false };
});
const pieces = design.pieces.map((piece) => {
const { parts, isScanned } = scene.shapes.of(piece);
const moved = isAtHome(piece) ? matrix : multiply(matrix, scene.shapes.worldFromModel(piece));
return { name: piece.name, parts, matrix: moved, isLit: !isScanned };
});
const room = { name: design.state.title, parts: scene.parts, matrix, isLit: false };
return writeGlb([room, ...coats, ...pieces]);
}
async function pageFile(view, original) {
const { design, scene, cameras } = view;
const page =  (original.cloneNode(true));
const find = ( selector) => [...page.querySelectorAll(selector)];
for (const old of find("script.session, script.imported")) old.remove();
for (const title of find("head title, #still h1")) title.textContent = design.state.title;
for (const picture of find("#picture")) picture.setAttribute("src", stillOf(view));
const plan = planPicture(view);
const planAddress = plan && (await addressOf(new Blob([plan], { type: "image/svg+xml" })));
if (planAddress) find("#drawing")[0]?.setAttribute("src", planAddress);
const session = { design: design.state, outlook: cameras.outlook, settings: readSettings() };
const blocks = [blockElement("session", session, "")];
for (const key of new Set(design.state.pieces.map(({ shape }) => shape))) {
const parts = key.startsWith("imported") && scene.shapes.byKey.get(key)?.parts;
if (!parts) continue;
const file = writeGlb([{ name: key, parts, matrix: IDENTITY, isLit: true }]);
blocks.push(blockElement("imported", { key }, (await addressOf(file)).split(",")[1]));
}
find("script[type=module]")[0].before(...blocks);
return new Blob(["<!doctype html>\n", page.outerHTML], { type: "text/html" });
}
function blockElement(className, description, base64) {
const json = JSON.stringify(description).replace(/</g, "\\u003c");
return make("script", { type: "text/plain", className }, `${json}\n${base64}`);
}
function addressOf(file) {
return new Promise((resolve, reject) => {
const reader = new FileReader();
reader.onload = () => resolve(String(reader.result));
reader.onerror = () => reject(reader.error);
reader.readAsDataURL(file);
});
}
function stillOf(view) {
const canvas =  (element("canvas"));
view.drawScene();
const scale = Math.min(STILL_PIXELS / Math.max(canvas.width, canvas.height), 1);
const context = scratchCanvas(canvas.width * scale, canvas.height * scale);
const { width, height } = context.canvas;
context.fillStyle = getComputedStyle(document.body).backgroundColor;
context.fillRect(0, 0, width, height);
context.drawImage(canvas, 0, 0, width, height);
return context.canvas.toDataURL("image/jpeg", 0.85);
}
function controlsNamed(name) {
return  (
[...document.querySelectorAll(`#${name}, [name=${name}]`)]);
}
function readSettings() {
return Object.fromEntries(SETTINGS.map((name) => {
const controls = controlsNamed(name);
const { type, checked, value } = controls.find((radio) => radio.checked) ?? controls[0];
return [name, type === "checkbox" ? checked : value];
}));
}
function restoreSettings(settings) {
for (const name of SETTINGS) {
for (const control of controlsNamed(name)) {
if (control.type === "range") control.value = String(settings[name]);
else control.checked = settings[name] === true || settings[name] === control.value;
}
}
}
function sheetName() {
return document.body.dataset.sheet ?? "";
}
function usesKeys() {
return document.body.classList.contains("uses-keys");
}
function openSheet(name) {
if (document.body.dataset.sheet === name) return;
if (element("sheet").contains(document.activeElement)) element("stage").focus();
document.body.dataset.sheet = name;
element("sheet").hidden = !name;
element("sheet").scrollTop = 0;
for (const section of elements("section")) section.hidden = section.dataset.sheet !== name;
for (const button of elements("[data-opens]")) {
button.setAttribute("aria-expanded", String(button.dataset.opens === name));
}
}
function followSheets() {
openSheet("");
for (const button of elements("[data-opens]")) {
const name = button.dataset.opens ?? "";
button.addEventListener("click", () => {
openSheet(sheetName() === name ? "" : name);
if (sheetName()) element(name === "measure" ? "stage" : "sheet").focus();
});
}
onClick("close", () => openSheet(""));
element("views").addEventListener("pointerup", () => setTimeout(() => element("stage").focus()));
addEventListener("keydown", (event) => {
if (!isTyping(event) || event.key === "Tab") document.body.classList.add("uses-keys");
}, true);
addEventListener("pointerdown", () => document.body.classList.remove("uses-keys"), true);
}
const [OAK, WALNUT, LINEN, STEEL] = ["#c9a273", "#6f4e37", "#f3f0e9", "#3b3d42"];
const FINISHES = {
Linen: LINEN, Oak: OAK, Walnut: WALNUT, Rust: "#b5603f", Moss: "#6f8468", Slate: "#5d738c",
Charcoal: "#45484e",
};
const CATALOGUE = {
bed: { name: "Bed", size: [1.6, 0.95, 2.1], color: FINISHES.Slate, build: buildBed },
sofa: { name: "Sofa", size: [2.1, 0.82, 0.92], color: FINISHES.Moss, build: buildSofa },
table: { name: "Table", size: [1.6, 0.75, 0.9], color: OAK, build: buildTable },
chair: { name: "Chair", size: [0.46, 0.84, 0.5], color: FINISHES.Rust, build: buildChair },
wardrobe: { name: "Wardrobe", size: [1.5, 2.1, 0.6], color: LINEN, build: buildWardrobe },
box: {
name: "Box", size: [0.6, 0.6, 0.6], color: OAK,
build: (add, [w, h, d], color) => add([0, w], [0, h], [0, d], color),
},
};
function cataloguePart(kind, size, color) {
const { build, size: usual } = CATALOGUE[kind];
const built = size.map((meters, axis) => Math.max(meters, 0.4 * usual[axis]));
const [positions, normals, colors, indices] = [[], [], [], []];
build((x, y, z, blockColor, radius = 0.005) => {
const block = roundedBlock([x, y, z], radius);
indices.push(...block.indices.map((index) => index + positions.length / 3));
for (const { point, normal } of block.vertices) {
positions.push(...point.map((value, axis) =>
(value / built[axis] - (axis === 1 ? 0 : 0.5)) * size[axis]));
normals.push(...normal);
colors.push(...levelsOf(blockColor));
}
}, built, color);
return {
positions: new Float32Array(positions), normals: new Float32Array(normals),
colors: new Uint8Array(colors), indices: new Uint32Array(indices),
};
}
function roundedBlock(spans, wantedRadius) {
const radius = Math.min(wantedRadius, ...spans.map(([low, high]) => (high - low) / 2));
const lines = spans.map(([low, high]) => [low, low + radius, high - radius, high]);
const vertices = [];
const indices = [];
for (let face = 0; face < 6; face++) {
const [axis, side] = [face >> 1, face & 1];
const [across, upward] = [(axis + 2 - side) % 3, (axis + 1 + side) % 3];
for (let cell = 0; cell < 16; cell++) {
const corner = [0, 0, 0];
corner[axis] = spans[axis][side];
corner[across] = lines[across][cell % 4];
corner[upward] = lines[upward][cell >> 2];
const core = corner.map((value, at) => clamp(value, lines[at][1], lines[at][2]));
const normal = unitOf(minus(corner, core));
const at = vertices.push({ point: plus(core, normal, radius), normal }) - 1;
if (cell % 4 < 3 && cell < 12) indices.push(at, at + 1, at + 5, at, at + 5, at + 4);
}
}
return { vertices, indices };
}
function sharesOf([from, to], meters, gap = 0.006) {
const count = clamp(Math.round((to - from) / meters), 1, 20);
const step = (to - from) / count;
return Array.from({ length: count }, (_, at) =>
[from + at * step + gap / 2, from + (at + 1) * step - gap / 2]);
}
function addLegs(add, [w, , d], { top, inset, side, color }) {
for (const x of [inset, w - inset - side]) {
for (const z of [inset, d - inset - side]) add([x, x + side], [0, top], [z, z + side], color);
}
}
function buildBed(add, size, color) {
const [w, h, d] = size;
const top = Math.min(0.52, 0.7 * h);
addLegs(add, size, { top: 0.3 * top, inset: 0.05, side: 0.06, color: OAK });
add([0, w], [0.25 * top, 0.58 * top], [0, d], OAK, 0.012);
add([0, w], [0.25 * top, h], [0, 0.06], OAK, 0.015);
add([0.03, w - 0.03], [0.5 * top, 0.96 * top], [0.06, d - 0.03], LINEN, 0.05);
add([0.01, w - 0.01], [0.6 * top, top], [0.32 * d, d - 0.01], color, 0.05);
add([0.005, w - 0.005], [0.62 * top, 1.03 * top], [0.3 * d, 0.41 * d], "#ffffff", 0.05);
for (const x of sharesOf([0.06, w - 0.06], 0.75, 0.08)) {
add(x, [0.92 * top, 1.2 * top], [0.1, 0.25 * d], "#ffffff", 0.07);
}
}
function buildSofa(add, size, color) {
const [w, h, d] = size;
const [arm, seat] = [0.17, Math.min(0.45, 0.55 * h)];
addLegs(add, size, { top: 0.3 * seat, inset: 0.05, side: 0.05, color: WALNUT });
add([0.02, w - 0.02], [0.26 * seat, 0.66 * seat], [0.02, d - 0.02], color, 0.025);
add([0.02, w - 0.02], [0.26 * seat, 0.88 * h], [0, 0.16 * d], color, 0.04);
for (const x of [[0, arm], [w - arm, w]]) add(x, [0.26 * seat, 0.74 * h], [0, d], color, 0.045);
for (const x of sharesOf([arm, w - arm], 0.75)) {
add(x, [0.64 * seat, seat], [0.16 * d, d], color, 0.05);
add(x, [0.95 * seat, h], [0.13 * d, 0.36 * d], color, 0.07);
}
}
function buildTable(add, size, color) {
const [w, h, d] = size;
addLegs(add, size, { top: h - 0.03, inset: 0.05, side: 0.055, color });
add([0.065, w - 0.065], [h - 0.1, h - 0.03], [0.065, d - 0.065], color);
add([0, w], [h - 0.035, h], [0, d], color, 0.012);
}
function buildChair(add, size, color) {
const [w, h, d] = size;
const seat = Math.min(0.46, 0.55 * h);
addLegs(add, size, { top: seat - 0.04, inset: 0.01, side: 0.035, color: OAK });
add([0, w], [seat - 0.06, seat], [0.02, d], color, 0.025);
for (const x of [0.01, w - 0.045]) add([x, x + 0.035], [seat - 0.05, 0.97 * h], [0, 0.035], OAK);
add([0, w], [0.74 * h, h], [0.025, 0.07], color, 0.02);
}
function buildWardrobe(add, [w, h, d], color) {
add([0.02, w - 0.02], [0, 0.07], [0.02, d - 0.07], STEEL);
add([0, w], [0.06, h], [0, d - 0.045], color);
add([0.01, w - 0.01], [0.08, h - 0.02], [d - 0.05, d - 0.04], STEEL);
sharesOf([0, w], 0.5, 0.008).forEach((x, door) => {
const handle = door % 2 ? x[0] + 0.035 : x[1] - 0.05;
add(x, [0.065, h - 0.005], [d - 0.042, d - 0.022], color);
add([handle, handle + 0.015], [0.44 * h, 0.56 * h], [d - 0.025, d], STEEL);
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
const LONGEST_PIECE_METERS = 6;
class Furnisher {
constructor(view) {
this.view = view;
for (const button of elements("#catalogue button")) {
const shape = button.getAttribute("value") ?? "";
const { name, size, color } = CATALOGUE[shape];
button.addEventListener("click", () => this.add({ name, shape, size, color }));
}
input("empties").addEventListener("input", () => {
view.design.state.isEmptied = input("empties").checked;
view.design.commit();
});
onClick("add", () => input("chooser").click());
input("chooser").addEventListener("change", () => {
this.addFiles([...(input("chooser").files ?? [])]);
input("chooser").value = "";
});
}
async addFiles(files, pixel) {
const { models, companions } = sortFiles(files);
const { view, view: { scene: { shapes } } } = this;
if (choice("view") === "frames") choose("view", "orbit");
for (const file of models) {
try {
const parts = await readModelFile(file, companions);
let number = 1;
while (shapes.byKey.has(`imported-${number}`)) number++;
this.addModel(`imported-${number}`, file.name, parts, pixel);
} catch (error) {
tell(`${file.name} cannot be placed: ${causeOf(error)}.`);
}
view.changed();
}
}
addModel(shape, name, parts, pixel) {
const own = this.view.scene.shapes.add(shape, parts).size;
const longest = Math.max(...own);
const scale = [1, 0.01, 0.001].find((unit) => longest * unit <= LONGEST_PIECE_METERS)
?? 1 / longest;
const size = own.map((length) => length * scale);
this.add({ name, shape, size }, pixel);
if (scale === 1) return;
tell(`${name} is too large to be in metres, so it was scaled to ${sizeText(size)}. `
+ "Its size can be changed.");
}
copy({ name, shape, size, color, cover, place, turn }) {
this.stand({ name, shape, size, color, cover, place, turn });
}
add(facts, pixel) {
const { scene, cameras, cameras: { look: { shot, storey }, current, walker } } = this.view;
const floorY = scene.floorY(storey);
const seen = current === walker
? plus(walker.feet, cameraAxes(walker.azimuth, 0)[2], -2 - facts.size[2] / 2)
: shot.pointOnLevel(shot.width / 2, shot.height / 2, floorY);
const pointed = pixel && shot.pointOnLevel(pixel[0], pixel[1], floorY);
const aim = pointed ?? seen ?? midpoint(scene.layout.min, scene.layout.max);
const place = scene.overFloor(atHeight(aim, floorY), 0);
const turn = scene.isRoom ? squaredTo(scene.wallAzimuth, current.azimuth) : 0;
this.stand({ ...facts, place, turn });
if (!scene.isRoom) cameras.reset();
}
stand(facts) {
const { design, mover } = this.view;
mover.select(design.addPiece({ ...facts, ...this.freeBox(facts) }));
design.commit();
element("stage").focus();
}
freeBox({ place, turn, size }) {
const { scene, design, ground } = this.view;
const { building, layout } = scene;
if (!scene.isRoom) {
const rights = design.pieces.flatMap(footprintOf).map(([x]) => x);
const x = Math.max(layout.max[0], ...rights) + size[0] / 2 + 0.1;
return { place: [x, layout.floorY, midpoint(layout.min, layout.max)[2]], turn, size };
}
const places = [place, ...ground.lattice(scene.storeyOf(place), 0.1, 8000)]
.map((other) => scene.overFloor(other, scene.aboveFloor(place)))
.sort((a, b) => distanceBetween(a, place) - distanceBetween(b, place));
const boxes = [turn, turn + Math.PI / 2].flatMap((angle) =>
places.map((other) => ({ place: other, turn: angle, size })));
const isInside = ( box) => !building || fitsInRoom(box, building);
const { pieces } = design;
const isFree = ( box) =>
!pieces.some((piece) => boxesOverlap(piece, box)) && isInside(box) && this.isOnFloor(box);
const nearest = { place: places.find((at) => building?.roomAt(at)) ?? place, turn, size };
return boxes.find(isFree) ?? boxes.find(isInside)
?? { ...nearest, place: settledPlace(nearest, building) };
}
isOnFloor(box) {
const { terrain } = this.view.ground;
const [[right, , front], [width, height, depth], y] = [axesOf(box), box.size, box.place[1]];
for (let x = -width / 2; x < width / 2 + 0.04; x += 0.04) {
for (let z = -depth / 2; z < depth / 2 + 0.04; z += 0.04) {
const point = plus(plus(box.place, right, x), front, z);
if (terrain.holdsAt(point, y + 0.1, y + Math.max(height, 0.4))) return false;
}
}
return Boolean(this.view.scene.building || terrain.footing(box.place));
}
showControls() {
const { design, mover, scene } = this.view;
const { pieces, isEmptied } = design.state;
input("empties").checked = isEmptied;
const rows = pieces.filter(({ home }) => !(isEmptied && home))
.sort((a, b) => Number(Boolean(a.home)) - Number(Boolean(b.home)))
.map(({ id, name, size, isRemoved }) => ({ id, name, size: sizeText(size), isRemoved }));
element("pieces-heading").hidden = rows.length === 0;
const on = (id, act) => () =>
design.state.pieces.filter((piece) => piece.id === id).forEach(act);
fillList("pieces", rows, ({ id, name, size, isRemoved }) => {
const restore = on(id, (piece) => (delete piece.isRemoved, design.commit()));
const onclick = on(id, (piece) => {
input("storey").value = String(scene.storeyOf(piece.place));
mover.select(piece);
});
return make("li", { className: isRemoved ? "is-removed" : "" },
make("button", { onclick: isRemoved ? restore : onclick },
make("span", {}, name), make("small", {}, size)),
isRemoved ? iconButton("undo", `Bring back ${name}`, restore)
: iconButton("bin", `Remove ${name}`, on(id, (piece) => mover.remove(piece))));
});
}
}
function followDrops(furnisher) {
for (const type of ["dragover", "dragleave", "drop"]) {
addEventListener(type, (event) => {
event.preventDefault();
document.body.classList.toggle("is-dropping", type === "dragover" && Boolean(furnisher));
});
}
addEventListener("drop", ({ dataTransfer, clientX, clientY }) => {
const { left, top } = element("stage").getBoundingClientRect();
const pixel = choice("view") === "frames" ? undefined : [clientX - left, clientY - top];
furnisher?.addFiles([...(dataTransfer?.files ?? [])], pixel);
});
}
const NUDGE_METERS = { usual: 0.05, fine: 0.01 };
const TURN_STEP_RADIANS = Math.PI / 12;
const KNOB = { gapPixels: 34, radius: 11, reachPixels: isTouchScreen ? 26 : 16 };
const SNAPPED_WALL = { stroke: "#22b573", "stroke-width": 4 };
const LONGEST_PULL_METERS = 30;
class Mover {
constructor(view) {
this.view = view;
this.selectedId = 0;
this.grip = null;
this.touched = [];
}
get selected() {
if (this.grip) return this.grip.piece;
const { pieces } = this.view.design;
return sheetName() === "piece" ? pieces.find(({ id }) => id === this.selectedId) : undefined;
}
select(piece) {
if (piece || sheetName() === "piece") openSheet(piece ? "piece" : "");
this.selectedId = piece?.id ?? 0;
}
get hint() {
if (!this.selected) return "";
if (usesKeys()) return "Arrows move it · R turns it · Delete removes it";
return "Drag it to move it, or the knob to turn it";
}
pieceAt(x, y) {
const { scene, design, cameras: { look } } = this.view;
if (choice("view") !== "plan") {
const hit = this.view.pick(x, y);
return hit?.item.piece ? { piece: hit.item.piece, point: hit.point } : null;
}
const point = look.shot.pointOnLevel(x, y, scene.floorY(look.storey));
const under = planPieces(scene, design, look.storey).filter((piece) =>
point && distanceToBox(piece, point) < 4 * look.shot.metersPerPixel(point));
const piece = under.find((other) => other === this.selected) ?? under.pop();
return piece && point ? { piece, point } : null;
}
press(x, y) {
const { selected, view: { design, cameras: { look: { shot } } } } = this;
const knob = selected && knobOf(selected, shot);
const pixel = knob && shot.project(knob);
const turns = Boolean(pixel && Math.hypot(pixel[0] - x, pixel[1] - y) < KNOB.reachPixels);
if (!selected && design.pieces.every(({ home }) => home)) return;
const hit = selected && knob && turns ? { piece: selected, point: knob } : this.pieceAt(x, y);
const floor = selected && shot.pointOnLevel(x, y, selected.place[1]);
const under = selected && floor && distanceToBox(selected, floor) === 0;
const held = hit ?? (selected && floor && under ? { piece: selected, point: floor } : null);
if (!held || (held.piece.home && held.piece !== selected)) return;
this.grip = { ...held, place: held.piece.place, turn: held.piece.turn, turns };
}
drag(x, y) {
const { grip, view: { scene, cameras } } = this;
if (!grip) return false;
const { piece } = grip;
const point = cameras.look.shot.pointOnLevel(x, y, grip.point[1]);
if (!point || Math.hypot(...minus(point, grip.point)) > LONGEST_PULL_METERS) return true;
if (grip.turns) {
const [dx, , dz] = minus(point, grip.place);
const steps = Math.round((Math.atan2(dx, dz) - scene.wallAzimuth) / TURN_STEP_RADIANS);
piece.place = grip.place;
this.turnTo(piece, scene.wallAzimuth + steps * TURN_STEP_RADIANS);
return true;
}
piece.turn = grip.turn;
this.moveTo(piece, plus(grip.place, minus(point, grip.point)));
const snap = scene.building && snappedToWalls(piece, scene.building);
if (snap) Object.assign(piece, { place: snap.box.place, turn: snap.box.turn });
this.touched = snap?.walls ?? [];
return true;
}
release() {
const { grip } = this;
if (!grip) return;
[this.grip, this.touched] = [null, []];
this.select(grip.piece);
this.view.design.commit();
}
tap(x, y) {
const before = this.selected;
if (!this.grip) this.select(this.pieceAt(x, y)?.piece);
return Boolean(before || this.selected);
}
moveTo(piece, wanted) {
const { scene, scene: { building, isRoom, layout: { min, max } } } = this.view;
const place = wanted.map((value, axis) => {
if (axis === 1) return piece.place[1];
return isRoom ? clamp(value, min[axis] - 1, max[axis] + 1) : value;
});
const slid = building ? slidPlace(piece, place, building) : place;
piece.place = scene.overFloor(slid, scene.aboveFloor(piece.place));
}
turnTo(piece, radians) {
piece.turn = wrapAngle(radians);
piece.place = settledPlace(piece, this.view.scene.building);
}
remove(piece) {
const { state } = this.view.design;
if (piece.home) piece.isRemoved = true;
else state.pieces = state.pieces.filter((other) => other !== piece);
this.view.design.commit();
}
key({ key, shiftKey }) {
const { selected, view: { design, scene, cameras } } = this;
if (key.toLowerCase() === "n") {
const pieces = design.pieces.filter(({ place }) => scene.storeyOf(place) === cameras.storey);
const at = selected ? pieces.indexOf(selected) : shiftKey ? 0 : -1;
this.select(pieces[(at + (shiftKey ? -1 : 1) + pieces.length) % pieces.length]);
element("stage").focus();
return true;
}
if (!selected) return false;
const meters = NUDGE_METERS[shiftKey ? "fine" : "usual"];
if (key.startsWith("Arrow")) this.nudge(selected, key, meters);
else if (["Delete", "Backspace"].includes(key)) this.remove(selected);
else if (key.toLowerCase() !== "r") return false;
else this.turnTo(selected, selected.turn + (shiftKey ? -1 : 1) * TURN_STEP_RADIANS);
return true;
}
nudge(piece, key, meters) {
const { scene: { wallAzimuth }, cameras: { current } } = this.view;
const arrow = ["ArrowDown", "ArrowRight", "ArrowUp", "ArrowLeft"].indexOf(key);
const angle = squaredTo(wallAzimuth, current.azimuth) + (arrow * Math.PI) / 2;
this.moveTo(piece, plus(piece.place, [Math.sin(angle), 0, Math.cos(angle)], meters));
}
draw(pen) {
const { selected: piece, touched } = this;
if (!piece) return;
const { shot } = pen;
const low = footprintOf(piece);
const high = low.map((corner) => plus(corner, [0, piece.size[1], 0]));
const knob = knobOf(piece, shot);
const stalk = [plus(piece.place, axesOf(piece)[2], piece.size[2] / 2), knob];
const edges = shot.isFlat ? [] : [high, ...low.map((corner, at) => [corner, high[at]])];
pen.shapes(touched.map(({ start, end }) => [start, end]), SNAPPED_WALL);
pen.shapes(edges, { stroke: "#fff", "stroke-opacity": 0.75 });
pen.shapes([low, stalk], { stroke: "#fff", "stroke-width": 4.5, "stroke-opacity": 0.8 });
pen.shapes([low, stalk], { stroke: INKS.accent, "stroke-width": 2.5, class: "selected" });
pen.dot(knob, KNOB.radius,
{ fill: INKS.accent, stroke: "#fff", "stroke-width": 2, class: "knob" });
const pixel = shot.project(knob);
const arrow = `M${pixel}m4.8 1.4a5 5 0 1 1-1.3-4.9l1.5 1.5m0-3.4v3.4h-3.4`;
if (pixel) pen.add("path", { d: arrow, fill: "none", stroke: "#fff", "stroke-width": 1.5 });
if (this.grip) return;
const far = shot.isFlat ? 0 : cheapest([0, 1, 2, 3], (at) => -dot(high[at], shot.axes[1])) ?? 0;
const side = cheapest([0, 1, 2, 3], (at) => -dot(low[at], shot.axes[0])) ?? 0;
const lines = [[high[far], high[(far + 1) % 4]], [high[far], high[(far + 3) % 4]]];
for (const line of shot.isFlat ? lines : [...lines, [low[side], high[side]]]) {
pen.tagLine(lengthText(Math.hypot(...minus(line[0], line[1]))), line, INKS.accent, "#fff");
}
}
}
function knobOf(piece, shot) {
const gap = KNOB.gapPixels * Math.abs(shot.metersPerPixel(piece.place));
return plus(piece.place, axesOf(piece)[2], piece.size[2] / 2 + gap);
}
const PAINTS = {
White: "#fbfaf6", Chalk: "#efe8da", Sand: "#dfcbaa", Blush: "#e6c1b4", Ochre: "#d9a648",
Terracotta: "#c06b4a", Wine: "#7c3a43", Mist: "#d3dadd", Sky: "#a9c4d8", Navy: "#2f4665",
Sage: "#a9b89c", Forest: "#3f5d4b", Stone: "#a39e95", Graphite: "#484b50",
};
const WALL_REACH_METERS = 0.4;
class Painter {
constructor(view) {
this.view = view;
offerSwatches("paints", PAINTS, (color) => this.paint(color));
input("any-paint").addEventListener("input", () => this.paint(input("any-paint").value, false));
input("any-paint").addEventListener("change", () => view.design.commit());
onClick("strip", () => this.paint(null));
}
get hint() {
return `${isTouchScreen ? "Tap" : "Click"} a wall, then a colour`;
}
get chosen() {
const indices = input("wall").value.split(",");
return this.view.scene.walls.filter(({ index }) => indices.includes(String(index)));
}
paint(color, isFinal = true) {
const { design } = this.view;
for (const { index } of this.chosen) {
if (color) design.state.paints[index] = color;
else delete design.state.paints[index];
}
if (isFinal) design.commit();
}
tap(x, y) {
const { scene, cameras: { look: { shot, storey } } } = this.view;
const point = shot.isFlat
? shot.pointOnLevel(x, y, scene.floorY(storey)) : this.view.pick(x, y)?.point;
const wall = point && cheapest(scene.walls, (other) => {
const isFacing = other.storey === scene.storeyOf(point) && !isSeenFromBehind(other, shot);
const meters = distanceToWall(other, point);
return isFacing && meters < WALL_REACH_METERS ? meters : Infinity;
});
if (wall) input("wall").value = String(wall.index);
}
draw(pen) {
const { chosen } = this;
if (chosen.length > 1 && !pen.shot.isFlat) return;
const outlines = chosen.map((wall) => [[0, 0], [1, 0], [1, 1], [0, 1]].map(([along, up]) =>
offWall(wall, [along * wall.length, up * wall.height, 0])));
pen.shapes(outlines, { stroke: "#fff", "stroke-width": 4.5, "stroke-opacity": 0.8 });
pen.shapes(outlines, { stroke: INKS.accent, "stroke-width": 2.5 });
}
showControls() {
const { scene, design, cameras } = this.view;
const rooms = (scene.building?.roomsOn(cameras.storey) ?? []).map((room) => {
const walls = scene.walls.filter((wall) => wall.room === room);
const options = walls.map(({ index, length }, at) =>
[String(index), `${room.name}, wall ${at + 1} (${lengthText(length)})`]);
return [[walls.map(({ index }) => index).join(), `${room.name}, all walls`], ...options];
});
fillList("wall", rooms.filter((options) => options.length > 1).flat(),
([value, text]) => make("option", { value }, text));
const colors = new Set(this.chosen.map(({ index }) => design.state.paints[index]));
markSwatch("paints", colors.size === 1 ? [...colors][0] : undefined);
input("strip").disabled = ![...colors].some(Boolean);
}
}
const FIELD_AXES = [0, 2, 1];
const LARGEST_PIECE_METERS = 30;
class PieceCard {
constructor(view) {
this.view = view;
this.fields =  (elements("#piece-sizes input"));
const { scene, design } = view;
const now = (change) => () => view.mover.selected && change(view.mover.selected);
const step = (change) => now((piece) => (change(piece), design.commit()));
const follow = (field, change) => {
field.addEventListener("input", now(change));
field.addEventListener("change", () => design.commit());
field.addEventListener("keydown", ({ key }) => key === "Enter" && element("stage").focus());
};
follow(input("piece-name"), (piece) =>
(piece.name = input("piece-name").value.trim() || piece.name));
follow(input("turn"), (piece) =>
view.mover.turnTo(piece, scene.wallAzimuth + (input("turn").valueAsNumber * Math.PI) / 180));
this.fields.forEach((field, at) =>
follow(field, (piece) => this.resize(piece, field, FIELD_AXES[at])));
offerSwatches("finishes", FINISHES, (color) => step((piece) => (piece.color = color))());
onClick("quarter", step((piece) => view.mover.turnTo(piece, piece.turn - Math.PI / 2)));
onClick("copy", now((piece) => view.furnisher.copy(piece)));
onClick("put-back", step((piece) => Object.assign(piece, piece.home)));
onClick("remove", now((piece) => view.mover.remove(piece)));
}
resize(piece, field, axis) {
const meters = field.valueAsNumber * sizeUnit().meters;
const growth = meters / piece.size[axis];
if (!field.validity.valid || !Number.isFinite(growth)) return;
piece.size = piece.size.map((length, other) => {
if (other === axis) return meters;
return piece.shape in CATALOGUE ? length : length * growth;
});
piece.place = settledPlace(piece, this.view.scene.building);
}
show(piece) {
const { scene, design } = this.view;
const [unit, { isScanned }] = [sizeUnit(), scene.shapes.of(piece)];
refill(input("piece-name"), piece.name);
element("piece-size").textContent = isScanned ? `${sizeText(piece.size)}, as scanned` : "";
element("piece-sizes").hidden = isScanned;
this.fields.forEach((field, at) => {
field.max = String(Math.round(LARGEST_PIECE_METERS / unit.meters));
refill(field, String(Number((piece.size[FIELD_AXES[at]] / unit.meters).toFixed(1))));
});
for (const label of elements("#piece-sizes span")) label.textContent = unit.name;
element("finishes").hidden = !piece.color;
markSwatch("finishes", piece.color);
const degrees = (wrapAngle(piece.turn - scene.wallAzimuth) * 180) / Math.PI;
refill(input("turn"), String(Math.round(degrees)));
element("put-back").hidden = !piece.home;
input("put-back").disabled = isAtHome(piece);
const clashes = clashesOf(piece, design.pieces, scene.building);
const warning = clashes.length > 0 ? `Overlaps ${clashes.join(", ")}` : "";
if (element("clash").textContent !== warning) element("clash").textContent = warning;
}
}
const ON_PLANE_METERS = 0.03;
const UPWARD = [0, 1, 0];
function snapped(point, { reachMeters, planes, points, from }) {
const gap = ( plane) =>
Math.abs(dot(minus(point, plane.point), plane.normal));
const inReach = planes.filter((plane) => gap(plane) < Math.max(reachMeters, ON_PLANE_METERS))
.sort((a, b) => gap(a) - gap(b));
const taken = [];
for (const plane of inReach.length > 0 && gap(inReach[0]) < ON_PLANE_METERS ? inReach : []) {
const isAcross = taken.every(({ normal }) => Math.abs(dot(normal, plane.normal)) < 0.8);
if (isAcross && taken.length < 3) taken.push(plane);
}
const known = cheapest(points, (other) => distanceBetween(other, point));
if (known && distanceBetween(known, point) < reachMeters) {
return { point: known, planes: taken, isCorner: true };
}
const facing = from && taken.find(({ normal }) =>
from.planes.some((plane) => Math.abs(dot(normal, plane.normal)) > 0.99)
&& Math.abs(dot(minus(point, from.point), normal)) > reachMeters);
const square = from && facing && ontoPlanes(from.point, [facing]);
const isSquare = square && taken.length < 3 && distanceBetween(square, point) < 2 * reachMeters;
const place = square && isSquare ? square : ontoPlanes(point, taken);
return { point: place, planes: taken, isCorner: taken.length === 3 };
}
function ontoPlanes(start, planes) {
const held = [];
return planes.reduce((point, { point: onPlane, normal }) => {
const way = unitOf(held.reduce((rest, axis) => plus(rest, axis, -dot(rest, axis)), normal));
held.push(way);
return plus(point, way, dot(minus(onPlane, point), normal) / dot(way, normal) || 0);
}, start);
}
function planesNear(point, reachMeters, building, pieces) {
const reach = reachMeters + ON_PLANE_METERS;
const sides = pieces.filter((piece) => distanceToBox(piece, point) < reach
&& point[1] < piece.place[1] + piece.size[1] + reach && point[1] > piece.place[1] - reach)
.flatMap((piece) => {
const [right, , front] = axesOf(piece);
const upright = [right, front].flatMap((normal) => [1, -1].map((way) =>
({ normal, point: plus(piece.place, normal, way * reachOf(piece, normal)) })));
return [...upright, { normal: UPWARD, point: plus(piece.place, UPWARD, piece.size[1]) }];
});
if (!building) return sides;
const storey = building.storeyAt(point[1]);
const { floorY, topY } = building.storeys[storey];
const walls = building.wallsOn(storey).filter((wall) => distanceToWall(wall, point) < reach);
const ceilingY = floorY + (building.wallNear(point, Infinity)?.height ?? topY - floorY);
const edges = walls.flatMap((wall) => wall.openings.flatMap(({ from, to, bottom, top }) => {
const along = dot(minus(point, wall.start), wall.along);
const up = point[1] - floorY;
if (along < from - reach || along > to + reach || up > top + reach) return [];
if (up < bottom - reach && Math.abs(up) > 1e-6) return [];
return [[from, bottom, 0], [to, top, 0]].flatMap((corner) =>
[wall.along, UPWARD].map((normal) => ({ normal, point: offWall(wall, corner) })));
}));
return [
...[floorY, ceilingY].map((y) => ({ normal: UPWARD, point: [0, y, 0] })),
...walls.map(({ normal, start }) => ({ normal, point: start })), ...edges, ...sides,
];
}
const SNAP_PIXELS = isTouchScreen ? 16 : 10;
const FARTHEST_SNAP_METERS = 0.35;
const RULER_LINE = { stroke: INKS.ruler, "stroke-width": 2.5 };
const RULER_EDGE = { stroke: "#3a2b00", "stroke-opacity": 0.45, "stroke-width": 4.5 };
class Ruler {
constructor(view) {
this.view = view;
this.begun = [];
this.aim = null;
onChoice("measure", () => (this.begun = []));
}
get hint() {
const count = this.begun.length;
if (usesKeys()) return "Arrows move the crosshair · Enter sets a point";
const tap = isTouchScreen ? "Tap" : "Click";
if (choice("measure") === "length") return `${tap} where it ${count ? "ends" : "starts"}`;
return count < 3 ? `${tap} each corner` : `${tap} the first corner again to finish`;
}
snapAt(x, y) {
const { scene, design, cameras: { look } } = this.view;
const floor = look.shot.pointOnLevel(x, y, scene.floorY(look.storey));
const isOnPlan = look.shot.isFlat && scene.building;
const hit = isOnPlan ? floor : this.view.pick(x, y)?.point;
const point = hit ?? floor;
if (!point) return null;
if (!input("snaps").checked) return hit ? { point, planes: [], isCorner: false } : null;
const reachMeters =
Math.min(SNAP_PIXELS * look.shot.metersPerPixel(point), FARTHEST_SNAP_METERS);
const snap = snapped(point, {
reachMeters, planes: planesNear(point, reachMeters, scene.building, design.pieces),
points: [...design.state.measurements.flat(), ...this.begun.map((end) => end.point)],
from: choice("measure") === "length" ? this.begun[0] : undefined,
});
return hit || snap.isCorner || snap.planes.length > 1 ? snap : null;
}
tap(x, y) {
const { begun, view: { design, cameras } } = this;
const isAt = ( { point }) => {
const pixel = cameras.look.shot.project(point);
return pixel && Math.hypot(pixel[0] - x, pixel[1] - y) < SNAP_PIXELS;
};
const closes = begun.length >= 3 && (isAt(begun[0]) || isAt(begun[begun.length - 1]));
const snap = closes ? null : this.snapAt(x, y);
if (snap && !begun.some(({ point }) => point === snap.point)) begun.push(snap);
if (!closes && !(begun.length === 2 && choice("measure") === "length")) return;
design.state.measurements.push(begun.map(({ point }) => point));
design.commit();
this.begun = [];
}
hover(x, y) {
this.aim = [x, y];
return true;
}
key({ key, shiftKey }) {
const { width, height } = this.view.cameras.size;
const [x, y] = this.aim ?? [width / 2, height / 2];
const step = shiftKey ? 1 : 10;
const moved = ( more,  less) =>
step * (Number(key === more) - Number(key === less));
if (key.startsWith("Arrow")) {
this.aim = [clamp(x + moved("ArrowRight", "ArrowLeft"), 0, width),
clamp(y + moved("ArrowDown", "ArrowUp"), 0, height)];
} else if (key === "Enter") {
this.tap(x, y);
} else if (["Escape", "Backspace"].includes(key) && this.begun.length > 0) {
this.begun = key === "Escape" ? [] : this.begun.slice(0, -1);
} else {
return false;
}
return true;
}
leave() {
this.begun = [];
this.aim = null;
}
draw(pen) {
const aim = this.aim ?? (usesKeys() ? [pen.shot.width / 2, pen.shot.height / 2] : null);
const aimed = aim && this.snapAt(aim[0], aim[1]);
const points = [...this.begun, ...(aimed ? [aimed] : [])].map(({ point }) => point);
const lines = points.slice(1).map((point, at) => [points[at], point]);
for (const style of [RULER_EDGE, RULER_LINE]) pen.shapes(lines, style);
for (const { point } of this.begun) pen.dot(point, 5, { fill: "#fff", ...RULER_LINE });
for (const line of lines) {
pen.tagLine(lengthText(distanceBetween(line[0], line[1])), line, INKS.ruler, INKS.text);
}
if (aimed) pen.dot(aimed.point, aimed.isCorner ? 8 : 5, { fill: "none", ...RULER_LINE });
if (!aim || !usesKeys()) return;
const d = `M${aim}m-14 0h9m10 0h9M${aim}m0-14v9m0 10v9`;
pen.add("path", { d, stroke: "#fff", "stroke-width": 4 });
pen.add("path", { d, stroke: INKS.text, "stroke-width": 2 });
}
drawKept(pen) {
const { design, scene, cameras } = this.view;
for (const points of design.state.measurements) {
if (!points.some((point) => scene.storeyOf(point) === cameras.storey)) continue;
pen.shapes([points], { ...RULER_EDGE, fill: INKS.ruler, "fill-opacity": 0.25 });
pen.shapes([points], RULER_LINE);
for (const point of points) pen.dot(point, 4, { fill: "#fff", ...RULER_LINE });
const middle = points.length > 2 ? meanOf(points) : midpoint(points[0], points[1]);
pen.tag(measureText(points), middle, INKS.ruler, INKS.text);
}
}
showControls() {
const { design } = this.view;
const rows = design.state.measurements.map((points) =>
[points.length > 2 ? "Area" : "Length", measureText(points)]);
fillList("measurements", rows, ([kind, text], index) => make("li", {},
make("div", {}, make("span", {}, text), make("small", {}, kind)),
iconButton("bin", `Delete ${text}`, () => {
design.state.measurements.splice(index, 1);
design.commit();
})));
}
}
function measureText(points) {
if (points.length === 2) return lengthText(distanceBetween(points[0], points[1]));
return areaText(Math.hypot(...areaVector(points)));
}
class Viewpoints {
constructor(view) {
this.view = view;
onClick("keep-view", () => this.keep());
input("view-name").addEventListener("keydown", ({ key }) => key === "Enter" && this.keep());
onClick("reset", () => {
view.cameras.startGlide();
view.cameras.reset();
});
}
keep() {
const { design, cameras } = this.view;
const { viewpoints } = design.state;
const name = input("view-name").value.trim() || `View ${viewpoints.length + 1}`;
viewpoints.push({ ...cameras.outlook, name });
design.commit();
input("view-name").value = "";
}
showControls() {
const { design, cameras } = this.view;
const names = design.state.viewpoints.map(({ name }) => name);
const visit = ( name,  index) => {
const onclick = () => {
cameras.startGlide();
cameras.outlook = design.state.viewpoints[index];
};
return make("button", { onclick }, make("span", {}, name));
};
fillList("viewpoints", names, visit);
fillList("saved-views", names, (name, index) => make("li", {}, visit(name, index),
iconButton("bin", `Delete ${name}`, () => {
design.state.viewpoints.splice(index, 1);
design.commit();
})));
}
}
const TAP_SLACK_PIXELS = 6;
function followGestures(surface, target, changed) {
const pointers = new Map();
let travel = 0;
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
const [x, y] = placeOf(event);
if (!before && target().hover?.(x, y)) changed();
if (!before) return;
const [dx, dy] = [x - before[0], y - before[1]];
const other = [...pointers.values()].find((place) => place !== before);
pointers.set(event.pointerId, [x, y]);
travel += Math.hypot(dx, dy);
if (travel < TAP_SLACK_PIXELS) return;
if (other) pinch(target(), other, before, [x, y], offCenter(surface, other));
else if (event.shiftKey || event.buttons > 1) target().pan(dx, dy);
else target().drag(dx, dy, x, y);
changed();
});
surface.addEventListener("pointerup", (event) => {
const [x, y] = placeOf(event);
if (pointers.has(event.pointerId) && travel < TAP_SLACK_PIXELS) target().tap?.(x, y);
});
surface.addEventListener("lostpointercapture", (event) => {
pointers.delete(event.pointerId);
target().release?.();
changed();
});
surface.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
surface.addEventListener("contextmenu", (event) => event.preventDefault());
surface.addEventListener("wheel", (event) => {
event.preventDefault();
const factor = Math.exp(event.deltaY * (event.deltaMode === 0 ? 0.0015 : 0.04));
target().zoom(factor, offCenter(surface, placeOf(event)));
changed();
}, { passive: false });
}
function placeOf({ currentTarget, clientX, clientY }) {
const { left, top } =  (currentTarget).getBoundingClientRect();
return [clientX - left, clientY - top];
}
function offCenter(surface, [x, y]) {
return [x - surface.clientWidth / 2, y - surface.clientHeight / 2];
}
function pinch(target, still, from, to, stillOffCenter) {
const gap = ( [x, y]) => Math.hypot(x - still[0], y - still[1]) + 1;
target.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
const middle = stillOffCenter.map((pixels, axis) => pixels + (to[axis] - still[axis]) / 2);
target.zoom(gap(from) / gap(to), middle);
}
const STEP_METERS = 0.3;
const [KNEE_METERS, HEADROOM_METERS] = [0.42, 1.7];
const UNSEEN_METERS = 0.6;
const SLICE_METERS = 0.1;
const MOST_CELLS = 24e6;
class Terrain {
constructor(parts, { min, max, pointSpacing }) {
this.corner = min.map((value) => value - 0.35);
const size = max.map((value, axis) => value + 0.35 - this.corner[axis]);
this.slices = Math.ceil(size[1] / SLICE_METERS);
this.cellMeters = Math.max(0.05, Math.sqrt((size[0] * size[2] * this.slices) / MOST_CELLS));
this.width = Math.ceil(size[0] / this.cellMeters);
this.depth = Math.ceil(size[2] / this.cellMeters);
this.hits = new Uint8ClampedArray(this.width * this.depth * this.slices);
this.grounds = new Uint8Array(this.hits.length);
this.noise = pointSpacing > 0 && pointSpacing < this.cellMeters / 2 ? 2 : 0;
for (const part of parts) this.addPart(part);
}
clearance([x, y, z], reachMeters) {
const { cellMeters, corner } = this;
const [column, row] = [(x - corner[0]) / cellMeters, (z - corner[2]) / cellMeters];
const reach = Math.ceil(reachMeters / cellMeters);
let least = (reachMeters / cellMeters) ** 2;
for (let j = Math.floor(row) - reach; j <= row + reach; j++) {
for (let i = Math.floor(column) - reach; i <= column + reach; i++) {
const squared = (i + 0.5 - column) ** 2 + (j + 0.5 - row) ** 2;
if (squared >= least) continue;
const start = this.columnAt(i, j);
if (start < 0 || this.holds(start, y + KNEE_METERS, y + HEADROOM_METERS)) least = squared;
}
}
return Math.min(Math.sqrt(least) * cellMeters + 1e-9, reachMeters);
}
footing(point) {
const [x, y, z] = point;
const ground = this.groundAt(point, STEP_METERS);
if (ground !== null) return [x, ground, z];
if (this.groundAt(point, 1.5) !== null) return null;
for (let index = 0; index < 25; index++) {
const meters = (UNSEEN_METERS * Math.ceil(index / 8)) / 3;
const angle = (index * Math.PI) / 4;
const near = [x + meters * Math.cos(angle), y, z + meters * Math.sin(angle)];
if (this.groundAt(near, STEP_METERS) !== null) return point;
if (index === 0 && this.holdsAt(point, y + HEADROOM_METERS, y + 4)) return point;
}
return null;
}
groundAt(point, dropMeters) {
const [start, y] = [this.columnUnder(point), point[1]];
const lowest = Math.max(this.sliceOf(y - dropMeters), 0);
const highest = Math.min(this.sliceOf(y + STEP_METERS), this.slices - 1);
for (let slice = highest; start >= 0 && slice >= lowest; slice--) {
const level = this.grounds[start + slice];
const ground = this.corner[1] + (slice + (level - 0.5) / 255) * SLICE_METERS;
if (level > 0 && ground <= y + STEP_METERS) return ground;
}
return null;
}
holdsAt(point, fromY, toY) {
const start = this.columnUnder(point);
return start >= 0 && this.holds(start, fromY, toY);
}
holds(start, fromY, toY) {
const end = Math.min(this.sliceOf(toY), this.slices);
let count = 0;
for (let slice = Math.max(this.sliceOf(fromY) + 1, 0); slice < end; slice++) {
count += this.hits[start + slice];
}
return count > this.noise;
}
sliceOf(y) {
return Math.floor((y - this.corner[1]) / SLICE_METERS);
}
columnUnder(point) {
const { corner, cellMeters } = this;
return this.columnAt(Math.floor((point[0] - corner[0]) / cellMeters),
Math.floor((point[2] - corner[2]) / cellMeters));
}
columnAt(i, j) {
const { width, depth } = this;
return i >= 0 && i < width && j >= 0 && j < depth ? (j * width + i) * this.slices : -1;
}
addPart({ positions, normals, indices }) {
for (let row = 0; !indices && row < positions.length / 3; row++) {
this.addPoint(vectorAt(positions, row), Math.abs(normals?.[3 * row + 1] ?? 1) > 0.8);
}
for (let at = 0; indices && at < indices.length; at += 3) {
const corners = [0, 1, 2].map((corner) => vectorAt(positions, indices[at + corner]));
this.addTriangle(corners, unitOf(areaVector(corners))[1] > 0.7);
}
}
addGround(outline) {
outline.slice(2).forEach((corner, at) =>
this.addTriangle([outline[0], outline[at + 1], corner], true));
}
addTriangle([a, b, c], isGround) {
const [toB, toC] = [b, c].map((corner) =>
Math.min(Math.ceil((1.6 * distanceBetween(a, corner)) / this.cellMeters) || 1, 4000));
const point = [0, 0, 0];
for (let i = 0; i <= toB; i++) {
for (let j = 0; j <= toC && (j - 1) / toC + i / toB < 1; j++) {
const [u, v] = [i / toB, Math.min(j / toC, 1 - i / toB)];
for (let k = 0; k < 3; k++) point[k] = a[k] + (b[k] - a[k]) * u + (c[k] - a[k]) * v;
this.addPoint(point, isGround);
}
}
}
addPoint(point, isGround) {
const start = this.columnUnder(point);
const slices = (point[1] - this.corner[1]) / SLICE_METERS;
if (start < 0 || !(slices >= 0 && slices < this.slices)) return;
const cell = start + Math.floor(slices);
this.hits[cell]++;
if (isGround) this.grounds[cell] = Math.max(this.grounds[cell], 1 + 255 * (slices % 1));
}
}
const EYE_METERS = 1.55;
const BODY_RADIUS_METERS = 0.2;
const LATTICE_METERS = 0.1;
const MOST_ROUTE_PLACES = 40000;
const SIGHT_LINES = 24;
const LONGEST_SIGHT_METERS = 12;
class Ground {
constructor(scene, design) {
this.scene = scene;
this.design = design;
this.madeTerrain = null;
}
get terrain() {
if (this.madeTerrain) return this.madeTerrain;
const { parts, layout, building } = this.scene;
this.madeTerrain = new Terrain(parts, layout);
for (const { outline, height } of building?.steps ?? []) {
this.madeTerrain.addGround(outline.map((corner) => plus(corner, [0, height, 0])));
}
return this.madeTerrain;
}
clearance(feet, reachMeters = BODY_RADIUS_METERS) {
return this.design.pieces.reduce((least, piece) => {
const { place, size } = piece;
const isFar = Math.hypot(feet[0] - place[0], feet[2] - place[2]) > size[0] + size[2] + least;
const isLevel = place[1] < feet[1] + EYE_METERS && place[1] + size[1] > feet[1] + 0.2;
if (isFar || !isLevel || isRug(piece)) return least;
return Math.min(least, distanceToBox(piece, feet));
}, this.terrain.clearance(feet, reachMeters));
}
step(feet, stride) {
const next = this.terrain.footing(plus(feet, stride));
const clearance = next ? this.clearance(next) : 0;
return clearance >= BODY_RADIUS_METERS || clearance >= this.clearance(feet) ? next : null;
}
route(start, goal) {
const places = [{ feet: start, before: -1 }];
const seen = new Set();
let nearest = 0;
const miss = ( index) => distanceBetween(places[index].feet, goal);
for (let at = 0; at < Math.min(places.length, MOST_ROUTE_PLACES); at++) {
if (miss(at) < miss(nearest)) nearest = at;
if (miss(nearest) < 0.71 * LATTICE_METERS) break;
for (const way of [[1, 0, 0], [0, 0, 1], [-1, 0, 0], [0, 0, -1]]) {
const stride = plus([0, 0, 0], way, LATTICE_METERS);
const [x, y, z] = minus(plus(places[at].feet, stride), start);
const key = [x / LATTICE_METERS, y, z / LATTICE_METERS].map(Math.round).join();
const feet = !seen.has(key) && this.step(places[at].feet, stride);
if (!feet) continue;
seen.add(key);
places.push({ feet, before: at });
}
}
const way = [];
for (let at = nearest; at >= 0; at = places[at].before) way.unshift(places[at].feet);
return this.straightened(way);
}
straightened(way) {
const straight = [way[0]];
for (let from = 0, to = 1; from < way.length - 1; from = to++) {
let best = [way[to]];
for (let line; to + 1 < way.length && (line = this.line(way[from], way[to + 1])); to++) {
best = line;
}
straight.push(...best);
}
return straight;
}
line(from, to) {
const [x, , z] = minus(to, from);
const count = Math.ceil(Math.hypot(x, z) / LATTICE_METERS);
const places = [from];
while (places.length <= count) {
const next = this.step(places[places.length - 1], [x / count, 0, z / count]);
if (!next) return null;
places.push(next);
}
return Math.abs(places[count][1] - to[1]) < 0.15 ? places.slice(1) : null;
}
lattice(storey, leastGapMeters, mostCount) {
const { scene } = this;
const { min, max } = scene.layout;
const gap = Math.max(leastGapMeters,
Math.sqrt(((max[0] - min[0]) * (max[2] - min[2])) / mostCount));
const y = scene.floorY(storey);
const places = [];
for (let z = min[2] + gap / 2; z < max[2]; z += gap) {
for (let x = min[0] + gap / 2; x < max[0]; x += gap) places.push([x, y, z]);
}
return places.filter((place) => !scene.building || scene.building.roomAt(place));
}
bestStand(storey) {
const stands = this.lattice(storey, 0.3, 600).map((place) => {
const feet = this.terrain.footing(place);
const clearance = feet ? this.clearance(feet, 0.6) : 0;
const { azimuth, score } = clearance > BODY_RADIUS_METERS
? this.bestSight(place) : { azimuth: 0, score: 0 };
return { feet: feet ?? place, azimuth, score: (score + 1) * clearance };
});
const { min, max } = this.scene.layout;
const middle = [(min[0] + max[0]) / 2, this.scene.floorY(storey), (min[2] + max[2]) / 2];
return cheapest(stands, ({ score }) => -score) ?? { feet: middle, azimuth: 0 };
}
bestSight(feet) {
const { terrain, design } = this;
const azimuths =
Array.from({ length: SIGHT_LINES }, (_, at) => (2 * Math.PI * at) / SIGHT_LINES);
const blockers = design.pieces.filter((piece) => distanceToBox(piece, feet) < 2
&& Math.abs(piece.place[1] + piece.size[1] / 2 - feet[1] - EYE_METERS) < piece.size[1] / 2);
const sights = azimuths.map((azimuth) => {
const way = [-Math.sin(azimuth), 0, -Math.cos(azimuth)];
for (let meters = 0; meters < LONGEST_SIGHT_METERS; meters += terrain.cellMeters * 0.7) {
const point = plus(feet, way, meters);
if (terrain.holdsAt(point, feet[1] + 1.1, feet[1] + 2)) return meters;
if (meters < 2 && blockers.some((piece) => !distanceToBox(piece, point))) return meters;
}
return 0;
});
const views = azimuths.map((azimuth, at) => ({
azimuth, score: [-2, -1, 0, 1, 2].reduce((sum, turn) =>
sum + (3 - Math.abs(turn)) * Math.sqrt(sights[(at + turn + SIGHT_LINES) % SIGHT_LINES]), 0),
}));
return cheapest(views, ({ score }) => -score) ?? views[0];
}
}
const STRIDE_METERS = 0.02;
const METERS_PER_SECOND = 1.4;
const ROUTE_SECONDS = 1.8;
const SLIDES = [0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2];
class Walker {
constructor(ground) {
this.ground = ground;
this.feet = [0, 0, 0];
this.azimuth = 0;
this.elevation = 0;
this.lagMeters = 0;
this.held = new Set();
this.route = [];
this.routeSpeed = 0;
addEventListener("keyup", (event) => this.held.delete(event.code));
addEventListener("blur", () => this.held.clear());
}
standAt({ feet, azimuth, elevation = 0.18 }) {
Object.assign(this, { feet, azimuth, elevation, route: [], lagMeters: 0 });
}
hold({ code, repeat }) {
if (!/^(Key[WASD]|Arrow)/.test(code)) return false;
this.held.add(code);
this.route = [];
if (!repeat) this.followKeys(0.03);
return true;
}
goTo(goal) {
this.route = this.ground.route(this.feet, goal);
const meters = this.route.slice(1)
.reduce((sum, place, at) => sum + distanceBetween(place, this.route[at]), 0);
this.routeSpeed = Math.max(1.5 * METERS_PER_SECOND, meters / ROUTE_SECONDS);
if (!mayMove()) this.standAt({ ...this, feet: this.route[this.route.length - 1] });
}
advance(seconds) {
const height = this.feet[1];
this.followKeys(seconds);
for (let left = this.routeSpeed * seconds; left > 0 && this.route.length > 0;) {
const meters = distanceBetween(this.feet, this.route[0]);
this.feet = plus(this.feet, minus(this.route[0], this.feet), Math.min(left / meters, 1));
if (meters <= left) this.route.shift();
left -= meters;
}
const lag = (this.lagMeters + this.feet[1] - height) * Math.exp(-8 * seconds);
this.lagMeters = Math.abs(lag) < 0.002 ? 0 : lag;
return this.held.size > 0 || this.route.length > 0 || this.lagMeters !== 0;
}
followKeys(seconds) {
const held = ( ...keys) => Number(keys.some((k) => this.held.has(k)));
const forward = held("KeyW", "ArrowUp") - held("KeyS", "ArrowDown");
const left = held("KeyA") - held("KeyD");
this.azimuth += (held("ArrowLeft") - held("ArrowRight")) * 1.6 * seconds;
if (forward || left) this.walk(Math.atan2(left, forward), METERS_PER_SECOND * seconds);
}
walk(bearing, meters) {
this.route = [];
for (let left = Math.min(meters, 50); left > 0; left -= STRIDE_METERS) {
const stepped = SLIDES.some((turn) => {
const back = cameraAxes(this.azimuth + bearing + turn, 0)[2];
const length = Math.min(left, STRIDE_METERS) * Math.cos(turn) ** 2;
const next = this.ground.step(this.feet, plus([0, 0, 0], back, -length));
this.feet = next ?? this.feet;
return next;
});
if (!stepped) return;
}
}
shot(size) {
return new Shot({
eye: plus(this.feet, [0, EYE_METERS - this.lagMeters, 0]),
axes: cameraAxes(this.azimuth, this.elevation),
focal: Math.min(1.6, (1.7 * size.width) / size.height), near: 0.05, far: 500,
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
const GLIDE_SECONDS = 0.5;
const ORBIT_FOCAL = 2.6;
const ROOM_ANGLES = {
wide: { elevation: 0.62, slant: 0.45 }, upright: { elevation: 0.95, slant: 0.2 },
};
const MARGINS = { wide: [24, 68, 100], narrow: [8, 12, 40], forLengths: 24, forSheet: 320 };
const NO_MARGINS = { left: 0, right: 0, top: 0, bottom: 0 };
class Cameras {
constructor(scene, design, ground) {
this.scene = scene;
this.design = design;
this.orbit = new OrbitCamera(scene.span, ORBIT_FOCAL);
this.top = Object.assign(new OrbitCamera(scene.span, ORBIT_FOCAL), { isTop: true });
this.walker = new Walker(ground);
this.fitted = new Map();
this.glide = null;
input("storey").addEventListener("input", () => this.fitted.clear());
}
get current() {
const view = choice("view");
return view === "walk" ? this.walker : view === "orbit" ? this.orbit : this.top;
}
get storey() {
return Number(input("storey").value);
}
get size() {
const { width, height } = element("stage").getBoundingClientRect();
return { width: width || 1, height: height || 1 };
}
get look() {
const { current, storey, size } = this;
this.fit();
const isOpen = this.scene.isRoom && current !== this.walker
&& (current === this.top || input("cuts").checked);
const { glide } = this;
const isGliding = glide && current instanceof OrbitCamera && current.isTop === glide.from.isTop;
const camera = isGliding ? glide.from.towards(current, glide.share) : current;
return { shot: camera.shot(size), storey, isOpen };
}
startGlide() {
const { current } = this;
const glides = current instanceof OrbitCamera && mayMove();
this.glide = glides ? { from: current.towards(current, 0), share: 0 } : null;
}
advance(seconds) {
const { glide, walker } = this;
this.fit();
if (glide) glide.share += seconds / GLIDE_SECONDS;
if (glide && glide.share >= 1) this.glide = null;
return this.current === walker ? walker.advance(seconds) : Boolean(this.glide);
}
take() {
this.fit();
this.glide = null;
this.fitted.set(this.current, "");
return this.current;
}
reset() {
this.fitted.delete(this.current);
}
fit() {
const { current, walker, size, fitted } = this;
const makesWay = !isNarrow() && ["measure", "paint"].includes(sheetName());
const frame = [size.width, size.height, this.storey].join();
const picture = current === walker ? "" : `${frame} ${makesWay}`;
if (fitted.get(current) === "" || fitted.get(current) === picture) return;
if (fitted.get(current)?.startsWith(`${frame} `)) this.startGlide();
fitted.set(current, picture);
if (current instanceof Walker) return walker.standAt(walker.ground.bestStand(this.storey));
const extra = current.isTop && this.scene.building ? MARGINS.forLengths : 0;
const [left, top, bottom] = MARGINS[isNarrow() ? "narrow" : "wide"].map((at) => at + extra);
const right = left + (makesWay ? MARGINS.forSheet : 0);
this.frame(current, size, { left, right, top, bottom });
}
frame(camera, size, margins) {
const { scene, scene: { layout } } = this;
const isUpright = innerHeight > innerWidth;
const { elevation, slant } = ROOM_ANGLES[isUpright ? "upright" : "wide"];
camera.elevation = scene.isRoom ? elevation : layout.elevation;
const distanceAt = (azimuth, picture, clear) => {
Object.assign(camera, { azimuth, target: midpoint(layout.min, layout.max) });
camera.frame(scene.outlinePoints(this.design, this.storey, camera.axes[2]), picture, clear);
return camera.distance;
};
const squares = [0, 1, 2, 3].map((turns) => scene.wallAzimuth + (turns * Math.PI) / 2);
const slanted = squares.flatMap((square) => [square - slant, square + slant]);
const azimuths = camera.isTop ? squares : scene.building ? slanted : [layout.azimuth];
const preferred = scene.isRoom ? layout.azimuth : 0;
const shape = { width: isUpright ? 1000 : 1600, height: isUpright ? 1600 : 1000 };
const best = cheapest(azimuths, (azimuth) =>
distanceAt(azimuth, shape, NO_MARGINS) * (1 - 0.15 * Math.cos(azimuth - preferred)));
distanceAt(best ?? layout.azimuth, size, margins);
}
mapShot(size, margin) {
const camera = Object.assign(new OrbitCamera(this.scene.span, ORBIT_FOCAL), { isTop: true });
this.frame(camera, size, { left: margin, right: margin, top: margin, bottom: margin });
return camera.shot(size);
}
get outlook() {
const { current, storey } = this;
const { azimuth, elevation } = current;
const place = current instanceof Walker
? { feet: current.feet } : { target: current.target, distance: current.distance };
const camera = this.fitted.get(current) === "" ? { azimuth, elevation, ...place } : undefined;
return { view: choice("view"), storey, aspect: innerWidth / innerHeight, camera };
}
set outlook({ view, storey, aspect, camera }) {
choose("view", view);
if (storey !== this.storey) this.fitted.clear();
input("storey").value = String(storey);
const { current } = this;
if (!camera) this.reset();
else this.fitted.set(current, "");
if (camera && current instanceof Walker) current.standAt(camera);
if (!camera || current instanceof Walker) return;
const widening = clamp(aspect, 1, 1.4) / clamp(innerWidth / innerHeight, 1, 1.4);
Object.assign(current, camera, { distance: camera.distance * Math.max(widening, 1) });
}
}
const KEY_DRAG_PIXELS = 30;
const KEY_DRAGS = new Map(Object.entries(
{ ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }));
const KEY_ZOOM = 1.2;
class ModelView {
constructor(scene, design, drawing, changed) {
this.scene = scene;
this.design = design;
this.drawing = drawing;
this.changed = changed;
this.ground = new Ground(scene, design);
this.cameras = new Cameras(scene, design, this.ground);
this.mover = new Mover(this);
this.furnisher = new Furnisher(this);
this.card = new PieceCard(this);
this.painter = new Painter(this);
this.ruler = new Ruler(this);
this.viewpoints = new Viewpoints(this);
this.drawn = "";
this.learnt = new Set();
onClick("undo", () => design.travel(-1));
onClick("redo", () => design.travel(1));
element("minimap").addEventListener("click", (event) => this.tapMinimap(placeOf(event)));
addEventListener("keydown", (event) => {
if (choice("view") !== "frames" && this.key(event)) event.preventDefault();
});
addEventListener("keyup", (event) => isTyping(event) || this.mover.grip || design.commit());
}
get look() {
return { ...this.cameras.look, keptId: this.mover.selected?.id };
}
get isWalking() {
return choice("view") === "walk";
}
get hint() {
const tool = { measure: this.ruler, paint: this.painter, piece: this.mover }[sheetName()];
if (tool || sheetName() || this.learnt.has(choice("view"))) return tool?.hint ?? "";
const [tap, zoom] = isTouchScreen ? ["Tap", "pinch to zoom"] : ["Click", "scroll to zoom"];
if (this.isWalking) return `${tap} the floor to go there · drag to look round`;
const drag = this.cameras.current === this.cameras.top ? "pan" : "turn";
if (this.design.pieces.length > 0) return `${tap} a piece to move it · drag to ${drag}`;
return `Drag to ${drag} · ${zoom}`;
}
get summary() {
const { building, layout: { min, max }, isRoom } = this.scene;
if (building) {
const { rooms } = building;
const area = areaText(rooms.reduce((sum, room) => sum + room.area, 0));
return rooms.length > 1 ? `${area} · ${counting(rooms.length, "room")}` : area;
}
return isRoom ? "As scanned" : sizeText(minus(max, min));
}
draw(seconds) {
const { cameras, design, mover, ruler } = this;
if (sheetName() === "piece" && !mover.selected) openSheet("");
if (sheetName() !== "measure") ruler.leave();
const isMoving = cameras.advance(seconds);
if (this.isWalking) input("storey").value = String(this.scene.storeyOf(cameras.walker.feet));
this.showControls();
const { look } = this;
const { pieces, isEmptied, paints } = design.state;
const settings =  (elements("section > .model input"))
.map(({ checked, value }) => [checked, value]);
const picture = JSON.stringify([look, pieces, isEmptied, paints, settings, devicePixelRatio]);
const plan = new Pen(element("plan"), look.shot);
if (choice("view") === "plan") this.drawPlan(plan);
else if (picture !== this.drawn) this.drawScene();
if (choice("view") !== "plan") this.drawn = picture;
const marks = new Pen(element("marks"), look.shot);
ruler.drawKept(marks);
mover.draw(marks);
if (sheetName() === "measure") ruler.draw(marks);
if (sheetName() === "paint") this.painter.draw(marks);
if (this.isWalking) this.drawWalk(marks);
return isMoving;
}
drawScene() {
const { scene, scene: { gl } } = this;
beginPicture(gl);
drawUnder(gl, element("stage").getBoundingClientRect());
scene.draw(this.design, this.look);
}
drawPlan(pen) {
if (this.scene.building) return drawPlan(pen, this, this.cameras.storey, true);
const { min, max } = this.scene.layout;
const middle = plus(min, minus(max, min), 0.5);
const [x, y] = pen.shot.project(middle) ?? [0, 0];
const side = this.scene.span / pen.shot.metersPerPixel(middle);
const square = { x: x - side / 2, y: y - side / 2, width: side, height: side };
pen.add("image", { href: this.drawing, ...square });
}
drawWalk(marks) {
const { feet, route } = this.cameras.walker;
const goal = route[route.length - 1];
const ring = Array.from({ length: goal ? 24 : 0 }, (_, at) =>
plus(goal, [Math.cos((at * Math.PI) / 12), 0, Math.sin((at * Math.PI) / 12)], 0.18));
marks.shapes([ring], { stroke: "#fff", "stroke-width": 3, fill: "#fff", "fill-opacity": 0.25 });
const [x, y, z] = plus(feet, this.scene.layout.origin).map((meters) => meters.toFixed(2));
element("place").textContent = `Standing at x ${x}, y ${y}, z ${z} m`;
if (this.scene.building) drawMinimap(new Pen(element("minimap"), this.minimapShot), this);
}
get minimapShot() {
return this.cameras.mapShot(element("minimap").getBoundingClientRect(), 10);
}
showControls() {
const { design, mover: { selected } } = this;
input("undo").disabled = !design.canTravel(-1);
input("redo").disabled = !design.canTravel(1);
refill(input("new-title"), design.state.title);
for (const tool of [this.furnisher, this.painter, this.ruler, this.viewpoints]) {
tool.showControls();
}
if (selected && !this.mover.grip) this.card.show(selected);
}
pick(x, y) {
const { scene, look } = this;
return scene.renderer.pick(scene.items(this.design, look), look.shot, x, y);
}
get isPicture() {
return choice("view") === "plan" && !this.scene.building;
}
press(x, y) {
if (!["measure", "paint"].includes(sheetName()) && !this.isPicture) this.mover.press(x, y);
}
tap(x, y) {
for (const view of this.isWalking ? ["walk"] : ["orbit", "top", "plan"]) this.learnt.add(view);
if (this.isPicture) return;
if (sheetName() === "measure") return this.ruler.tap(x, y);
if (sheetName() === "paint") return this.painter.tap(x, y);
if (this.mover.tap(x, y) || !this.isWalking) return;
const { walker, look: { shot } } = this.cameras;
const point = this.pick(x, y)?.point ?? shot.pointOnLevel(x, y, walker.feet[1]);
if (!point) return;
const ground = this.ground.terrain.groundAt(point, 0.3);
const before = plus(point, unitOf(atHeight(minus(shot.eye, point), 0)), 0.6);
const isFloor = ground !== null && this.ground.clearance(atHeight(point, ground)) > 0.05;
walker.goTo(isFloor ? atHeight(point, ground) : atHeight(before, walker.feet[1]));
}
tapMinimap([x, y]) {
const goal = this.minimapShot.pointOnLevel(x, y, this.scene.floorY(this.cameras.storey));
if (goal) this.cameras.walker.goTo(goal);
}
hover(x, y) {
return sheetName() === "measure" && !this.isPicture && this.ruler.hover(x, y);
}
drag(dx, dy, x, y) {
this.ruler.aim = null;
if (!this.isWalking && this.design.pieces.length === 0) this.learnt.add(choice("view"));
if (!this.mover.drag(x, y)) this.cameras.take().drag(dx, dy);
}
release() {
this.mover.release();
}
pan(dx, dy) {
this.cameras.take().pan(dx, dy);
}
zoom(factor, offCenter) {
this.cameras.take().zoom(factor, offCenter);
}
key(event) {
const { key, shiftKey } = event;
const letter = key.toLowerCase();
if ((event.ctrlKey || event.metaKey) && !isTyping(event) && ["z", "y"].includes(letter)) {
if (!this.mover.grip) this.design.travel(shiftKey || letter === "y" ? 1 : -1);
return true;
}
if (key !== "Escape" && isForControl(event)) return false;
if (sheetName() === "measure" ? this.ruler.key(event) : this.mover.key(event)) return true;
if (key === "Escape") openSheet("");
if (this.isWalking && this.cameras.walker.hold(event)) return true;
const zoom = { "+": 1 / KEY_ZOOM, "=": 1 / KEY_ZOOM, "-": KEY_ZOOM }[key];
const way = KEY_DRAGS.get(key);
const [dx, dy] = (way ?? []).map((sign) => sign * KEY_DRAG_PIXELS);
if (zoom) this.zoom(zoom);
if (way) this.cameras.take()[shiftKey ? "pan" : "drag"](dx, dy);
return Boolean(zoom || way);
}
}
class Drawable {
constructor(gl, part) {
this.gl = gl;
this.part = part;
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
return buffer;
}
uploadImage(bitmap, repeats) {
const { gl } = this;
const texture = newTexture(gl, true, repeats ? gl.REPEAT : gl.CLAMP_TO_EDGE);
if (!repeats) gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL, 2);
return uploadPicture(gl, texture, bitmap);
}
draw(shows) {
const { gl, part } = this;
gl.bindVertexArray(this.vertices);
if (!part.indices) return gl.drawArrays(gl.POINTS, 0, part.positions.length / 3);
gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.triangles ?? null);
this.drawRuns(gl.TRIANGLES, 1, shows);
}
drawEdges(shows) {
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
this.drawRuns(gl.LINES, 2, shows);
}
drawRuns(mode, indicesPerCorner, shows) {
const { gl, part: { sections, indices } } = this;
const whole = [{ start: 0, count: indices?.length ?? 0 }];
for (const { start, count } of shows && sections ? sections.filter(shows) : whole) {
const byteOffset = 4 * start * indicesPerCorner;
gl.drawElements(mode, count * indicesPerCorner, gl.UNSIGNED_INT, byteOffset);
}
}
}
class Shapes {
constructor(gl) {
this.gl = gl;
this.byKey = new Map();
}
add(key, parts, home) {
const { min, max } = boundsOf(parts);
const [x, , z] = midpoint(min, max);
const box = home ?? { place: [x, min[1], z], turn: 0, size: minus(max, min) };
const shape = {
parts, drawables: parts.map((part) => new Drawable(this.gl, part)), size: box.size,
boxFromModel: invertPose(worldFromBox(box)), isScanned: Boolean(home),
};
this.byKey.set(key, shape);
return shape;
}
of({ shape, size, color = "" }) {
const key = shape in CATALOGUE ? [shape, size, color].join() : shape;
const known = this.byKey.get(key);
if (known) return known;
const made = this.add(key, [cataloguePart(shape, size, color)]);
return Object.assign(made, { size, boxFromModel: IDENTITY });
}
worldFromModel(piece) {
const { size, boxFromModel } = this.of(piece);
const [x, y, z] = size.map((length, axis) => piece.size[axis] / length || 1);
const stretch = fromAxes([[x, 0, 0], [0, y, 0], [0, 0, z]], [0, 0, 0]);
return multiply(worldFromBox(piece), multiply(stretch, boxFromModel));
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
const PICK_FRAGMENT_SHADER = `${VISIBILITY_SHADER}
uniform int identity;
out uvec4 pixel;
void main() {
visibleColor();
pixel = uvec4(floatBitsToUint(place), identity);
}`;
const SHADOW_VERTEX_SHADER = `
uniform mat4 clipFromBox;
uniform vec2 halfSize;
out vec2 place;
void main() {
place = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * (halfSize + 0.12);
gl_Position = clipFromBox * vec4(place.x, 0.008, place.y, 1);
}`;
const SHADOW_FRAGMENT_SHADER = `
uniform vec2 halfSize;
uniform float darkness;
in vec2 place;
out vec4 pixel;
void main() {
vec2 beyond = abs(place) - halfSize + 0.05;
float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - 0.05;
pixel = vec4(0, 0, 0, darkness * (1.0 - smoothstep(-0.2, 0.12, outside)));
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
this.blended(() => item.drawables.forEach((drawable) => drawable.drawEdges(item.shows)));
}
gl.disable(gl.CULL_FACE);
}
drawShadow(worldFromBox, [width, , depth], darkness, shot) {
const clipFromBox = multiply(shot.clipFromWorld, worldFromBox);
const halfSize = [width / 2, depth / 2];
this.blended(() => this.shadow.run({ clipFromBox, halfSize, darkness }));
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
return { point, item: items[words[4 * nearest + 3] - 1] };
}
drawItem(program, item, shot, ratio) {
const { gl } = this;
const hidesBacks = Boolean(item.hidesBacks);
if (hidesBacks) gl.enable(gl.CULL_FACE);
else gl.disable(gl.CULL_FACE);
program.use({
...this.cutUniforms(item, shot), cuts: Boolean(item.cuts), clipFromWorld: shot.clipFromWorld,
eye: shot.isFlat ? [...shot.axes[2], 0] : [...shot.eye, 1],
worldFromModel: item.worldFromModel ?? IDENTITY, paint: [...(item.paint ?? [1, 1, 1]), 1],
clashes: Boolean(item.clashes),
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
drawable.draw(item.shows);
}
gl.disable(gl.POLYGON_OFFSET_FILL);
program.use({ hidesBacks });
}
cutUniforms({ topY = Infinity }, { axes: [, , back], isFlat }) {
const { cutCells, layout: { cutaway } } = this;
if (!cutaway) return { cutCells };
const turns = Math.atan2(back[0], back[2]) / (2 * Math.PI) + 1;
const direction = Math.round(turns * cutaway.directions) % cutaway.directions;
return {
cutCells, gridFromWorld: cutaway.gridFromModel, cutBit: isFlat ? 0 : 1 << direction,
cutHeights: [cutaway.bottomY, Math.min(cutaway.topY, topY)],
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
const HANGING_METERS = 0.3;
const [TALL_METERS, AGAINST_WALL_METERS] = [1.4, 0.25];
const SHADOW_DARKNESS = { scanned: 0.25, added: 0.42 };
class Scene {
constructor(gl, { parts, layout, cutCells, building, poses }) {
this.gl = gl;
this.parts = parts;
this.layout = layout;
this.building = building;
this.isMesh = Boolean(parts[0].indices);
this.isRoom = Boolean(layout.cutaway || building);
this.span = distanceBetween(layout.min, layout.max) || 1;
this.wallAzimuth =
this.isRoom ? squaredTo(building?.azimuth ?? layout.wallAzimuth, layout.azimuth) : 0;
this.walls = building ? sortByWalls(parts, building) : [];
this.renderer = new ModelRenderer(gl, layout, cutCells);
this.shapes = new Shapes(gl);
this.drawables = parts.map((part) => new Drawable(gl, part));
this.cutEdges = this.walls.length > 0 ? [new Drawable(gl, cutEdges(this.walls))] : [];
this.path = poses.length > 0 ? [new Drawable(gl, pathPart(poses, this.span))] : [];
this.coats = new Map();
}
floorY(storey) {
return this.building?.storeys[storey].floorY ?? this.layout.floorY;
}
storeyOf(point) {
return this.building?.storeyAt(point[1]) ?? 0;
}
aboveFloor(point) {
const rise = this.building?.roomAt(point)?.riseMeters ?? 0;
return point[1] - this.floorY(this.storeyOf(point)) - rise;
}
overFloor(point, meters) {
return plus(point, [0, meters - this.aboveFloor(point), 0]);
}
isHanging({ place }) {
return this.aboveFloor(place) > HANGING_METERS;
}
coatsOf({ state: { paints } }) {
return this.walls.filter(({ index }) => paints[index]).flatMap((wall) => {
if (!this.coats.has(wall)) {
const part = coatOf(this.parts, wall, this.wallAzimuth);
this.coats.set(wall, part && new Drawable(this.gl, part));
}
const drawable = this.coats.get(wall);
return drawable ? [{ wall, drawable, color: paints[wall.index] }] : [];
});
}
shownPieces(design, { shot, storey, isOpen, keptId }) {
return design.pieces.filter((piece) => {
const ownStorey = this.storeyOf(piece.place);
if (!isOpen) return true;
if (ownStorey !== storey) return ownStorey < storey && !shot.isFlat;
const isTall = this.aboveFloor(piece.place) + piece.size[1] > TALL_METERS;
if (piece.id === keptId || !isAtHome(piece)) return true;
if (!isTall && !this.isHanging(piece)) return true;
return !this.building?.wallsOn(ownStorey).some((wall) => isSeenFromBehind(wall, shot)
&& distanceToWall(wall, piece.place) - reachOf(piece, wall.normal) < AGAINST_WALL_METERS);
});
}
items(design, look) {
const { shot, storey, isOpen } = look;
const { layout, building } = this;
const [coloring, showsEdges] = [choice("coloring"), input("wireframe").checked];
const isSorted = this.isMesh && Boolean(building);
const shows = (section) => !isOpen || isInDollsHouse(section, storey, shot);
const scan = {
drawables: this.drawables, coloring, showsEdges, shows,
pointMeters: 1.9 * layout.pointSpacing * input("point-size").valueAsNumber,
cuts: isOpen && !isSorted && Boolean(layout.cutaway),
topY: building ? building.storeys[storey].topY - 0.15 : undefined,
hidesBacks: isOpen && layout.isOriented && !shot.isFlat,
};
const edges = { drawables: this.cutEdges, coloring: "photo", pointMeters: 0, shows };
const coats = (coloring === "photo" ? this.coatsOf(design) : [])
.filter(({ wall }) => shows({ role: "face", storey: wall.storey, wall }))
.map(({ drawable, color }) => ({
drawables: [drawable], coloring, pointMeters: 0, hidesBacks: true,
paint: levelsOf(color).map((level) => level / 255),
}));
const pieces = this.shownPieces(design, look).map((piece) => {
const { parts, drawables, isScanned } = this.shapes.of(piece);
const count = parts.reduce((sum, part) => sum + part.positions.length / 3, 0);
return {
piece, drawables, worldFromModel: this.shapes.worldFromModel(piece),
coloring: isScanned ? coloring : "lit", showsEdges: isScanned && showsEdges,
pointMeters: (2 * Math.hypot(...piece.size)) / Math.sqrt(count),
clashes: !isAtHome(piece) && clashesOf(piece, design.pieces, building).length > 0,
};
});
return [scan, ...(isOpen ? [edges] : []), ...coats, ...pieces];
}
draw(design, look) {
const items = this.items(design, look);
if (input("shows-path").checked && choice("view") !== "walk") {
items.push({ drawables: this.path, coloring: "photo", pointMeters: this.span / 600 });
}
this.renderer.draw(items, look.shot);
for (const { piece } of items) {
if (!piece || this.isHanging(piece) || isRug(piece)) continue;
const darkness = SHADOW_DARKNESS[this.shapes.of(piece).isScanned ? "scanned" : "added"];
this.renderer.drawShadow(worldFromBox(piece), piece.size, darkness, look.shot);
}
}
outlinePoints(design, storey, back) {
const walls = this.building?.walls.filter((wall) => wall.storey <= storey);
if (walls?.length) {
return walls.flatMap(({ backEnds, height, normal }) => {
const stands = dot(normal, back) > -0.15 || !input("cuts").checked;
return backEnds.flatMap((end) => [end, plus(end, [0, stands ? height : 0, 0])]);
});
}
const { min, max } = this.layout;
const slack = this.span / 20;
const vertices = this.parts.flatMap(({ positions }) => {
const step = Math.ceil(positions.length / 3 / 4000);
const length = Math.floor(positions.length / 3 / step);
return Array.from({ length }, (_, index) => vectorAt(positions, index * step));
}).filter((point) => point.every((v, axis) => v > min[axis] - slack && v < max[axis] + slack));
const corners = design.pieces.flatMap((piece) =>
footprintOf(piece).flatMap((corner) => [corner, plus(corner, [0, piece.size[1], 0])]));
return [...vertices, ...corners];
}
}
async function openModel(gl, page, poses, changed) {
const [block] = takeBlocks("scene");
if (!block) return null;
const { layout } = block.description;
const cells = layout.cutaway?.cells;
const cutCells = cells ? await block.table(cells, Uint32Array) : new Uint32Array(1);
const building = page.plan ? new Building(page.plan, layout.origin) : null;
const parts = await unpackParts(block);
const scene = new Scene(gl, { parts, layout, cutCells, building, poses });
const drawing = element("drawing")?.getAttribute("src") ?? "";
const view = new ModelView(scene, Design.fresh(page.title, []), drawing, changed);
offerModelControls(view, await addScannedPieces(view));
return view;
}
async function addScannedPieces({ scene, design }) {
const blocks = takeBlocks("piece");
const unpacked = await Promise.all(blocks.map(unpackParts));
blocks.forEach(({ description: { name, home: found } }, index) => {
if (!found || !scene.building) return;
const [shape, home] = [`scanned-${index + 1}`, facingIntoRoom(found, scene.building)];
scene.shapes.add(shape, unpacked[index], home);
const cover = coverOf(unpacked[index], home);
design.addPiece({ name: name || `Piece ${index + 1}`, shape, home, ...home, cover });
});
return blocks.length;
}
function offerModelControls({ scene, drawing }, scannedCount) {
const { building, isMesh, isRoom, parts, walls } = scene;
const hasColors = parts.some((part) => part.colors || part.image);
const storeys = building?.storeys ?? [{ name: "" }];
element("storey").append(...storeys.map(({ name }, value) => make("option", { value }, name)));
offer({
"has-room": isRoom, "is-mesh": isMesh, "is-cloud": !isMesh, "has-colors": hasColors,
"has-plan": Boolean(building || drawing), "has-drawing": Boolean(building || drawing),
"has-walls": Boolean(building), "has-paint": walls.length > 0, "has-pieces": scannedCount > 0,
"has-storeys": storeys.length > 1, "is-whole": !(building && isMesh),
});
choose("coloring", hasColors ? "photo" : "clay");
}
async function furnishModel(view) {
const { scene, design, cameras, furnisher } = view;
const session = takeBlocks("session")[0]?.description;
const given = takeBlocks("furniture");
for (const [index, block] of given.entries()) {
const [shape, parts] = [`given-${index + 1}`, await unpackParts(block)];
if (session) scene.shapes.add(shape, parts);
else furnisher.addModel(shape, block.description.name, parts);
}
for (const { description, base64 } of takeBlocks("imported")) {
scene.shapes.add(description.key, await readGltf(decodeBase64(base64), new Map()));
}
if (session) {
design.state = session.design;
restoreSettings(session.settings);
cameras.outlook = session.outlook;
}
design.forgetHistory();
openSheet("");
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
input("plays").checked = mayMove() && this.frames.length > 1;
input("sways").checked = mayMove();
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
const step = Number(event.code === "ArrowRight") - Number(event.code === "ArrowLeft");
if (step !== 0) this.seek(input("scrubber").valueAsNumber + step);
if (event.code === "Space") input("plays").click();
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
const LONGEST_STEP_SECONDS = 0.25;
function giveUp(text) {
element("reason").textContent = text;
[element("still").hidden, element("app").hidden] = [false, true];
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
function say(target, text) {
if (target.textContent !== text) target.textContent = text;
}
function layOut() {
const { dataset } = document.body;
const [view, tab] = [choice("view"), choice("view") === "frames" ? "player" : "model"];
if (tab !== dataset.tab) openSheet(tab === "player" && !isNarrow() ? "menu" : "");
Object.assign(dataset, { view, tab });
return tab === "player";
}
async function openPage(gl, original) {
const page = takeBlocks("page")[0].description;
const frames = takeBlocks("frame");
let redraw = () => {};
const changed = () => redraw();
followSheets();
const model = await openModel(gl, page, frames.map((frame) => frame.description.pose), changed);
const player = page.player ? new PlayerView(gl, frames, page.player, changed) : null;
offer({ "has-frames": Boolean(player), "has-model": Boolean(model) });
if (!model) offer({ "has-room": false, "has-plan": false });
choose("view", model ? "orbit" : "frames");
const counts =
[model && describeParts(model.scene.parts), player && counting(frames.length, "frame")];
element("counts").textContent = counts.filter(Boolean).join(" · ");
element("note").textContent = page.note ?? "";
layOut();
[element("still").hidden, element("app").hidden] = [true, false];
if (model) await furnishModel(model);
if (model) followSaving(model, original);
gl.enable(gl.DEPTH_TEST);
redraw = animator((seconds) => {
const shown =  (layOut() ? player : model);
const title = model?.design.state.title ?? page.title;
for (const heading of document.querySelectorAll("head title, #title")) say(heading, title);
say(element("summary"), model?.summary ?? counting(frames.length, "frame"));
if (shown === player) beginPicture(gl);
if (shown === player && model) model.drawn = "";
const isMoving = shown.draw(seconds);
say(element("hint"), shown.hint);
labelSliders();
return isMoving;
});
const gestureTarget = () => (choice("view") === "frames" ? player?.camera : model);
followGestures(element("stage"),  (gestureTarget), changed);
followDrops(model?.furnisher);
onChoice("view", layOut);
for (const type of ["input", "change", "click", "keydown", "keyup", "focusout"]) {
addEventListener(type, changed);
}
new ResizeObserver(changed).observe(element("stage"));
changed();
}
function start() {
const original =  (document.documentElement.cloneNode(true));
element("reason").textContent = "Opening…";
const canvas =  (element("canvas"));
const gl = canvas.getContext("webgl2");
if (!gl) return giveUp("This page needs WebGL2, which this browser lacks or has turned off.");
if (!("DecompressionStream" in window)) return giveUp("This browser is too old for this page.");
canvas.addEventListener("webglcontextlost", () =>
giveUp("The browser took back its graphics memory. Reload the page to go on."));
openPage(gl, original).catch((error) => giveUp(`This page cannot be shown: ${causeOf(error)}`));
}
start();
</script>
</body>
</html>

"""##
}
