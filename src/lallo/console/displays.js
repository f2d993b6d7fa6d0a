// The operator's pictures: spectrogram, camera, vocal tract and vowel chart.
import { $, svg } from "./shared.js";

const SHADE_STOPS = [[13, 16, 38], [48, 36, 110], [150, 50, 120], [240, 120, 60], [255, 245, 190]];
const SHADES = Array.from({ length: 256 }, (_, shade) => {
  const place = (shade / 256) * (SHADE_STOPS.length - 1);
  const [low, high] = SHADE_STOPS.slice(Math.floor(place));
  return [...low.map((value, n) => value + (high[n] - value) * (place % 1)), 255];
});

export function drawSound({ bins, shades, level_db }) {
  const values = atob(shades);
  const frames = values.length / bins;
  const canvas = $("spectrogram");
  const strip = new ImageData(frames, bins);
  for (let n = 0; n < values.length; n++) {
    const row = bins - 1 - (n % bins);
    strip.data.set(SHADES[values.charCodeAt(n)], 4 * (row * frames + Math.floor(n / bins)));
  }
  const context = canvas.getContext("2d");
  context.drawImage(canvas, -frames, 0);
  context.putImageData(strip, canvas.width - frames, 0);
  $("level").value = level_db;
  $("level-db").textContent = `${level_db.toFixed(0)} dB`;
}

export function drawPicture({ width, height, rgb }) {
  const values = atob(rgb);
  const image = new ImageData(width, height);
  const rgba = image.data.fill(255);
  for (let n = 0; n < values.length; n++) rgba[n + Math.floor(n / 3)] = values.charCodeAt(n);
  Object.assign($("picture"), { width, height }).getContext("2d").putImageData(image, 0, 0);
}

// Each contour runs from the glottis to the lips, in cm with y up.
export function drawTract([inner, outer]) {
  const points = (contour) => contour.map(([x, y]) => `${x},${-y}`).join(" ");
  const chin = [inner.at(-1)[0] + 0.3, -2];
  $("tract").replaceChildren(
    svg("polygon", { class: "tongue", points: points([...inner, chin, [-3.2, -2.9], [-0.6, -3.1]]) }),
    svg("polygon", { class: "air", points: points([...inner, ...outer.toReversed()]) }),
    svg("polyline", { class: "edge", points: points(inner) }),
    svg("polyline", { class: "edge", points: points(outer) }),
    svg("text", { x: -1, y: 1.2 }, "tongue"),
  );
}

const F2_HZ = [3400, 550];
const F1_HZ = [200, 1250];

export function drawChart({ phonemes, caregiver }) {
  const share = (hz, [from, to]) => Math.min(1, Math.max(0, Math.log(hz / from) / Math.log(to / from)));
  const x = (f2) => 46 + 384 * share(f2, F2_HZ);
  const y = (f1) => 8 + 278 * share(f1, F1_HZ);
  const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
  const short = (label) => ([...label].length > 6 ? `${[...label].slice(0, 5).join("")}…` : label);
  const name = (who, label, f1, f2) => svg("text", { class: who, x: x(f2), y: y(f1) - 5 }, short(label));
  const named = Map.groupBy(caregiver.filter(([label]) => label), ([label]) => label);
  $("chart").replaceChildren(
    ...[3000, 2000, 1500, 1000, 700].flatMap((hz) => [
      svg("line", { x1: x(hz), x2: x(hz), y1: 8, y2: 286 }),
      svg("text", { x: x(hz), y: 300 }, hz),
    ]),
    ...[250, 350, 500, 700, 1000].flatMap((hz) => [
      svg("line", { x1: 46, x2: 430, y1: y(hz), y2: y(hz) }),
      svg("text", { x: 30, y: y(hz) + 4 }, hz),
    ]),
    svg("text", { x: 238, y: 316 }, "F2 (Hz)"),
    svg("text", { transform: "translate(10 147) rotate(-90)" }, "F1 (Hz)"),
    ...caregiver.map(([, f1, f2]) =>
      svg("path", { class: "caregiver", d: `M${x(f2) - 4} ${y(f1)} l4 -4 4 4 -4 4z` }),
    ),
    ...phonemes.flatMap(({ members }) =>
      members.map(([f1, f2]) => svg("circle", { class: "robot", cx: x(f2), cy: y(f1), r: 3.5 })),
    ),
    ...[...named].map(([label, rows]) =>
      name("caregiver", label, median(rows.map((row) => row[1])), median(rows.map((row) => row[2]))),
    ),
    ...phonemes.flatMap(({ label, centre }) => centre.map(([f1, f2]) => name("robot", label, f1, f2))),
  );
}
