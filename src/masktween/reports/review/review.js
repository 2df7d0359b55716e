"use strict";
// Names from label files reach the page only as text nodes and as text on a canvas.

const DRAWN = -1, ACCEPTED = -2;
const ROW = 18, LABEL = 150, KEPT_CHUNKS = 6, AHEAD = 3;
const SCALE = [[232, 56, 79], [245, 185, 64], [47, 158, 143]];
const $ = (id) => document.getElementById(id);
const number = Math.min(Number(location.hash.slice(1)) || 0, $("clip").length - 1);
const folder = `clip-${number}/`;
const chunks = new Map(), pictures = new Map(), accepted = new Set();
const state = { place: 0, track: null, suggestion: -1, isZoomed: false, hasOverlay: true, isPlaying: false };
let clip, bars;

function load(name) {
  const script = Object.assign(document.createElement("script"), { src: folder + name });
  script.onload = () => script.remove();
  document.head.append(script);
}

function remembered(store, key, most, make) {
  const value = store.get(key) ?? make();
  store.delete(key);
  store.set(key, value);
  if (store.size > most) store.delete(store.keys().next().value);
  return value;
}

function chunkOf(place) {
  const at = Math.floor(place / clip.chunk);
  return remembered(chunks, at, KEPT_CHUNKS, () => (load(`${at}.js`), Promise.withResolvers())).promise;
}

function takeMasks(at, frames) {
  chunks.get(at)?.resolve(frames);
}

function pictureOf(place) {
  return remembered(pictures, place, 4 * AHEAD, () => {
    const image = Object.assign(new Image(), { src: `${folder}${place}.jpg` });
    return image.decode().then(() => image, () => null);
  });
}

/** COCO's compressed RLE as a box and, for each of its columns, the rows where the object starts and stops. */
function decoded(counts, height) {
  const runs = [];
  for (let at = 0; at < counts.length; ) {
    let value = 0, shift = 0, code;
    do {
      code = counts.charCodeAt(at++) - 48;
      value |= (code & 31) << shift;
      shift += 5;
    } while (code & 32);
    if (code & 16) value |= -1 << shift;
    runs.push(runs.length > 2 ? value + runs[runs.length - 2] : value);
  }
  const spans = [], box = [Infinity, Infinity, 0, 0];
  for (let at = 1, start = runs[0]; at < runs.length; start += runs[at] + (runs[at + 1] ?? 0), at += 2) {
    for (let from = start, end = start + runs[at]; from < end; ) {
      const x = Math.floor(from / height), y = from % height, length = Math.min(end - from, height - y);
      spans.push([x, y, length]);
      box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), x + 1, Math.max(box[3], y + length));
      from += length;
    }
  }
  return { spans, left: box[0], top: box[1], width: box[2] - box[0], height: box[3] - box[1] };
}

/** A tint, with a rim that is `rim` pixels wide. */
function sprite(shape, tint, edge, rim) {
  const { width, height } = shape, inside = new Uint8Array(width * height);
  for (const [x, y, length] of shape.spans) {
    for (let row = 0; row < length; row++) inside[(y + row - shape.top) * width + x - shape.left] = 1;
  }
  const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer);
  const packed = ([r, g, b], alpha) => (alpha << 24) | (b << 16) | (g << 8) | r;
  const within = packed(tint, 70), around = packed(edge, 255);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      if (!inside[at]) continue;
      const isDeep = x >= rim && x + rim < width && inside[at - rim] && inside[at + rim]
        && inside[at - rim * width] && inside[at + rim * width];
      pixels[at] = isDeep ? within : around;
    }
  }
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function fitted(canvas, height = canvas.clientHeight) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function drawView(picture, masks) {
  const canvas = $("view"), pen = fitted(canvas);
  const [height, width] = masks[0]?.slice(2, 4) ?? [picture?.height ?? 1, picture?.width ?? 1];
  const shapes = masks.map(([track, level, , , counts]) => ({ track, level, ...decoded(counts, height) }));
  const chosen = shapes.find((shape) => state.isZoomed && shape.track === state.track && shape.spans.length);
  const view = chosen ?? { left: 0, top: 0, width, height }, margin = chosen ? 1.6 : 1;
  const scale = Math.min(canvas.clientWidth / view.width, canvas.clientHeight / view.height, 32) / margin;
  pen.translate(canvas.clientWidth / 2, canvas.clientHeight / 2);
  pen.scale(scale, scale);
  pen.translate(-view.left - view.width / 2, -view.top - view.height / 2);
  if (picture) pen.drawImage(picture, 0, 0, width, height);
  pen.imageSmoothingEnabled = scale < 3;
  for (const shape of state.hasOverlay ? shapes.filter((shape) => shape.spans.length) : []) {
    const colour = clip.tracks[shape.track].colour, edge = shape.level === DRAWN ? [255, 255, 255] : colour;
    pen.globalAlpha = state.track === null || shape.track === state.track ? 1 : 0.65;
    pen.drawImage(sprite(shape, colour, edge, Math.ceil(1.4 / scale)), shape.left, shape.top);
  }
}

function colourOf(level) {
  if (level < 0) return level === DRAWN ? "#fff" : "#b48cff";
  const along = Math.max(level - 60, 0) / 20, at = Math.min(Math.floor(along), 1);
  return `rgb(${SCALE[at].map((from, channel) => from + (along - at) * (SCALE[at + 1][channel] - from))})`;
}

/** Only the rows in sight. Where frames share a pixel, the least sure one shows. */
function drawBars() {
  const width = $("timeline").clientWidth, height = $("tracks").clientHeight, top = $("tracks").scrollTop;
  bars = new OffscreenCanvas(width * devicePixelRatio, height * devicePixelRatio);
  const pen = bars.getContext("2d"), step = (width - LABEL) / clip.frames.length;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  for (let rank = Math.floor(top / ROW); rank < clip.tracks.length && rank * ROW < top + height; rank++) {
    const track = clip.tracks[rank], y = rank * ROW - top, columns = new Map();
    pen.fillStyle = `rgb(${track.colour})`;
    pen.fillText(nameOf(rank), 4, y + 13);
    pen.clearRect(LABEL - 6, y, width, ROW);
    const worry = (level) => (level < 0 ? 101 - level : level);
    track.places.forEach((place, at) => {
      const x = step < 1 ? Math.floor(place * step) : place * step, level = track.levels[at];
      if (!columns.has(x) || worry(level) < worry(columns.get(x))) columns.set(x, level);
    });
    for (const [x, level] of columns) {
      pen.fillStyle = colourOf(level);
      pen.fillRect(LABEL + x, y + 2, step > 5 ? step - 1 : Math.ceil(step), ROW - 4);
    }
  }
  drawTimeline();
}

function drawTimeline() {
  const canvas = $("timeline"), height = $("tracks").clientHeight;
  canvas.style.height = `${height}px`;
  const pen = fitted(canvas, height), step = (canvas.clientWidth - LABEL) / clip.frames.length;
  pen.fillStyle = "#2c3542";
  if (state.track !== null) pen.fillRect(0, state.track * ROW - $("tracks").scrollTop, canvas.clientWidth, ROW);
  pen.drawImage(bars, 0, 0, canvas.clientWidth, height);
  pen.fillStyle = "#4da3ff";
  pen.fillRect(LABEL + (state.place + 0.5) * step - 1.5, 0, 3, height);
}

function nameOf(rank) {
  const { id, category } = clip.tracks[rank];
  return id === category ? id : `${category} ${id}`;
}

function item(text, onclick, colour) {
  const button = Object.assign(document.createElement("button"), { onclick, title: text });
  if (colour) button.appendChild(document.createElement("i")).style.background = colour;
  button.append(text);
  const entry = document.createElement("li");
  entry.append(button);
  return entry;
}

function choiceOf(rank) {
  return `${clip.prefix}${clip.frames[state.place]}:${clip.tracks[rank].id}`;
}

function listMasks(masks) {
  const surest = (mask) => (mask[1] < 0 ? 101 : mask[1]);
  $("masks").replaceChildren(...masks.toSorted((a, b) => surest(a) - surest(b)).map(([track, own]) => {
    const level = accepted.has(choiceOf(track)) ? ACCEPTED : own;
    const told = level === DRAWN ? "drawn" : level === ACCEPTED ? "accepted" : `J ${level}`;
    const entry = item(`${told}: ${nameOf(track)}`, () => go({ track: track === state.track ? null : track }), colourOf(level));
    entry.firstChild.classList.toggle("current", track === state.track);
    return entry;
  }));
  clip.next.forEach((one, at) => $("next").children[at].firstChild.classList.toggle("current", one.place === state.place));
}

async function go(change = {}) {
  Object.assign(state, change);
  const place = (state.place = Math.max(0, Math.min(state.place, clip.frames.length - 1)));
  const [picture, chunk] = await Promise.all([pictureOf(place), chunkOf(place)]);
  if (place !== state.place) return;
  const masks = chunk[place % clip.chunk];
  if (change.track != null) {
    const top = change.track * ROW, tracks = $("tracks");
    tracks.scrollTop = Math.max(Math.min(tracks.scrollTop, top), top + ROW - tracks.clientHeight);
  }
  drawView(picture, masks);
  drawTimeline();
  listMasks(masks);
  $("frame").value = `Frame ${clip.frames[place]}`;
  for (let ahead = place + 1; ahead <= place + AHEAD && ahead < clip.frames.length; ahead++) {
    pictureOf(ahead);
    chunkOf(ahead);
  }
}

async function play() {
  const run = (state.isPlaying = state.isPlaying ? false : {});
  if (run && state.place === clip.frames.length - 1) state.place = -1;
  $("play").textContent = run ? "Pause" : "Play";
  while (run && state.isPlaying === run) {
    if (state.place === clip.frames.length - 1) return play();
    await Promise.all([go({ place: state.place + 1 }), new Promise((done) => setTimeout(done, 1000 / clip.rate))]);
  }
}

/** The chosen track's mask on this frame, or else all that were filled there. */
async function accept() {
  const masks = (await chunkOf(state.place))[state.place % clip.chunk];
  const chosen = masks.filter(([track, level]) => level >= 0 && (state.track ?? track) === track);
  const choices = chosen.map(([track]) => choiceOf(track)), isUndone = choices.every((one) => accepted.has(one));
  for (const one of choices) accepted[isUndone ? "delete" : "add"](one);
  const quoted = (text) => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  $("options").value = [...accepted].map((one) => `--accept=${quoted(one)}`).join(" ");
  $("accepted").hidden = !accepted.size;
  go();
}

function suggested(at) {
  if (clip.next[at]) go({ suggestion: at, place: clip.next[at].place, track: clip.next[at].tracks[0] });
}

function nextTrack(way) {
  const count = clip.tracks.length, rank = ((state.track ?? count) + way + count + 1) % (count + 1);
  go({ track: rank === count ? null : rank });
}

function onKey(event) {
  const stride = event.shiftKey ? 10 : 1;
  const action = {
    arrowright: () => go({ place: state.place + stride }),
    arrowleft: () => go({ place: state.place - stride }),
    home: () => go({ place: 0 }),
    end: () => go({ place: Infinity }),
    arrowdown: () => nextTrack(1),
    arrowup: () => nextTrack(-1),
    escape: () => go({ track: null }),
    z: () => go({ isZoomed: !state.isZoomed, track: state.track ?? 0 }),
    o: () => go({ hasOverlay: !state.hasOverlay }),
    n: () => suggested((state.suggestion + 1) % clip.next.length),
    a: accept,
    " ": play,
  }[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, textarea")) return;
  event.preventDefault();
  action();
}

function onPoint(event) {
  if (!event.buttons) return;
  const rank = Math.min(Math.floor((event.offsetY + $("tracks").scrollTop) / ROW), clip.tracks.length - 1);
  const share = (event.offsetX - LABEL) / (event.target.clientWidth - LABEL);
  go({ track: rank, place: share < 0 ? state.place : Math.floor(share * clip.frames.length) });
}

function showClip(data) {
  clip = data;
  $("height").style.height = `${clip.tracks.length * ROW}px`;
  $("next").append(...clip.next.map(({ place, tracks }, at) =>
    item(`Frame ${clip.frames[place]}: ${tracks.slice(0, 3).map((rank) => clip.tracks[rank].id).join(", ")}`, () => suggested(at))));
  $("play").onclick = play;
  $("timeline").onpointerdown = $("timeline").onpointermove = onPoint;
  $("tracks").onscroll = drawBars;
  onkeydown = onKey;
  (onresize = () => (drawBars(), go()))();
}

$("clip").selectedIndex = number;
$("clip").onchange = () => (location.hash = $("clip").selectedIndex);
onhashchange = () => location.reload();
load("clip.js");
