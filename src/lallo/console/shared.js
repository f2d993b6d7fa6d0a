// What the operator's page and the participant's have in common. Text only ever goes through
// textContent, so nothing that a person typed can become markup.

export const $ = (id) => document.getElementById(id);

const LOST_MS = 1500;
// A presenter clicker's forward and back buttons send one of these pairs.
const PAGE_KEYS = { PageDown: true, PageUp: false };
const ARROW_KEYS = { ArrowRight: true, ArrowLeft: false, ArrowDown: true, ArrowUp: false };

// Keeps `state` up to date, and calls `show` with the panels that changed. It goes on trying after
// the end, since the study's next session has the same address.
export function follow(state, show) {
  let timer;
  const lose = () => {
    if (state.cue?.phase !== "finished") {
      const news = { cue: { ...state.cue, phase: "lost", card: "", feedback: "" }, countdown: [] };
      Object.assign(state, news);
      show(news);
    }
    source.close();
    connect(); // a new stream begins with every panel
  };
  let source;
  const connect = () => {
    source = new EventSource("events");
    timer = setTimeout(lose, LOST_MS);
    source.onmessage = (event) => {
      clearTimeout(timer);
      timer = setTimeout(lose, LOST_MS);
      const news = JSON.parse(event.data);
      Object.assign(state, news);
      show(news);
    };
  };
  connect();
}

// Resolves to the reason for a refusal, or to nothing.
export async function order(request) {
  try {
    const response = await fetch("orders", { method: "POST", body: JSON.stringify(request) });
    return await response.text();
  } catch {
    return "The console does not answer, so nothing was done.";
  }
}

function arrowAnswer({ key, target }) {
  return target.closest?.("input, select, dialog") ? undefined : ARROW_KEYS[key];
}

// Wires the yes and no buttons and the keys. Returns a function to call when the cue changes.
// In a field or a list the arrow keys move, unless `answerOf` says otherwise.
export function offerRewards(state, send, answerOf = () => undefined) {
  let answered = null;
  const isOpen = () => state.cue?.phase === "reward" && state.cue.time_s !== answered;
  const refresh = () => ($("yes").disabled = $("no").disabled = !isOpen());
  const reward = (approved, source) => {
    if (!isOpen()) return;
    answered = state.cue.time_s;
    refresh();
    send({ action: "reward", cue_s: answered, approved, source }).then((refusal) => {
      if (refusal) answered = null;
      refresh();
    });
  };
  $("yes").onclick = () => reward(true, "button");
  $("no").onclick = () => reward(false, "button");
  addEventListener("keydown", (event) => {
    const approved = PAGE_KEYS[event.key] ?? answerOf(event) ?? arrowAnswer(event);
    if (approved === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (!event.repeat) reward(approved, "key"); // a held key must not answer the next imitation
  });
  return refresh;
}

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function drawCountdown([left_s, limit_s]) {
  $("countdown").classList.toggle("idle", !left_s);
  $("countdown").firstElementChild.value = left_s ? left_s / limit_s : 0;
  $("countdown").lastElementChild.textContent = left_s ?? "";
}

export function svg(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

const MOUTHS = {
  closed: "M34.4 76 H65.7",
  smile: "M33 72 Q50 87 67.5 71.6",
  open: "M35 76 a15 8.1 0 1 0 30 0 a15 8.1 0 1 0 -30 0",
};

export function drawFace(mouth) {
  const eye = (x) => [
    svg("circle", { cx: x, cy: 48, r: 10.5, fill: "#fff", stroke: "#b3b2ab" }),
    svg("circle", { cx: x, cy: 48, r: 5, fill: "#1c2430" }),
    svg("path", { class: "led", d: `M${x - 10} 31 q10 -6 20.5 0` }),
  ];
  $("face").dataset.mouth = mouth;
  $("face").replaceChildren(
    svg("path", { class: "head", d: "M50 4C80 4 94 24 94 46S76 96 50 96 6 68 6 46 20 4 50 4Z" }),
    ...eye(31),
    ...eye(69),
    svg("path", { class: "led", d: MOUTHS[mouth] }),
  );
}
