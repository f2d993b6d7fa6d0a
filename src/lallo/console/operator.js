import { drawChart, drawPicture, drawSound, drawTract } from "./displays.js";
import { $, drawFace, follow, offerRewards, order } from "./shared.js";

const PHASES = {
  starting: "Starting",
  room: "Measuring the room",
  robot: "Robot's turn",
  caregiver: "Caregiver's turn",
  reward: "Was that right?",
  rest: "Learning",
  paused: "Paused",
  finished: "Session ended",
  lost: "No contact with the console",
};
const GAMES = {
  calibrate: "calibration",
  babble: "babbling",
  imitate_robot: "caregiver imitates",
  imitate_caregiver: "robot imitates",
  test: "test",
};

const state = { session: {}, turns: [] };

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function tell(text, isRefusal) {
  $("notice").textContent = text;
  $("notice").classList.toggle("refusal", isRefusal);
}

async function send(request) {
  const refusal = await order(request);
  if (refusal) tell(refusal, true);
  return refusal;
}

const amend = (action, turn) => send({ action, participant: turn.participant, turn: turn.number });

const refreshRewards = offerRewards(state, (request) => send({ ...request, name: $("reward-name").value }));

let turnShown;

function showStage() {
  const { cue, session } = state;
  const inTurn = ["robot", "caregiver", "reward"].includes(cue.phase);
  const isOver = ["finished", "lost"].includes(cue.phase);
  const attempt = session.attempt ? `, attempt ${session.attempt + 1}` : "";
  const where = inTurn ? `Turn ${session.turn}: ${GAMES[cue.game]}${attempt}` : "";
  const scopes = cue.consent?.length ? ` · consent: ${cue.consent.join(", ")}` : "";
  if (session.turn !== turnShown) $("reward-name").value = ""; // it named that turn's sound
  turnShown = session.turn;
  document.body.dataset.phase = cue.phase;
  $("whose").textContent = PHASES[cue.phase];
  $("detail").textContent =
    cue.phase === "lost" ? "The session may still be running. Reconnecting…" : session.note || where;
  $("card").textContent = cue.card;
  $("participant").textContent = session.participant || (cue.phase === "starting" ? "" : "Free play");
  $("progress").hidden = !session.participant;
  $("progress").value = session.share_done ?? 0;
  $("recording").textContent = (cue.recording ? "Recording" : "Not recording") + scopes;
  $("recording").classList.toggle("on", Boolean(cue.recording));
  $("pause").textContent = session.held ? "Resume" : "Pause";
  $("repeat").disabled = $("skip").disabled = !inTurn;
  $("pause").disabled = $("stop").disabled = isOver;
  $("undo").disabled = isOver || !state.turns.at(-1)?.participant;
  refreshRewards();
}

function turnRow(turn) {
  const button = (action, words) => {
    const made = element("button", action, words);
    made.onclick = (event) => event.detail < 2 && amend(action, turn);
    return made;
  };
  const facts = [
    GAMES[turn.game],
    turn.label && `heard ${turn.label} (${Math.round(100 * turn.confidence)}%)`,
    turn.latency_s > 0 && `${Math.round(1000 * turn.latency_s)} ms`,
    turn.reward !== "none" && `reward: ${turn.reward}`,
    turn.practice && "practice",
    turn.teaches && "learned",
  ];
  const title = `${turn.number}${turn.card && ` [${turn.card}]`}: ${turn.reason}`;
  const row = element(
    "li",
    "",
    element("span", `outcome ${turn.outcome}`, turn.outcome),
    element("span", "words", title),
    element("small", "", facts.filter(Boolean).join(" · ")),
  );
  if (!turn.participant) return row;
  if (["unsure", "rejected"].includes(turn.outcome)) row.append(button("accept", "Accept"));
  if (["unsure", "accepted"].includes(turn.outcome)) row.append(button("reject", "Reject"));
  row.append(button("undo", "Undo"));
  return row;
}

// The rows are kept, so that a long status can be read in its tooltip.
function showHealth(modules) {
  const list = $("health");
  if (list.children.length !== modules.length) {
    list.replaceChildren(...modules.map(([name]) => element("li", "", name, element("small", ""))));
  }
  modules.forEach(([, health, status], place) => {
    const row = Object.assign(list.children[place], { className: health, title: status });
    row.lastChild.textContent = health === "running" ? status : health;
  });
}

function describeRoom({ hears_itself, delay_s, tail_s, noise_db, noise_spectrum_db }) {
  if (!noise_spectrum_db.length) return "The room has not been measured.";
  const ms = (seconds) => `${Math.round(1000 * seconds)} ms`;
  const loop = hears_itself ? `delay ${ms(delay_s)}, echo ${ms(tail_s)}` : "speaker not heard";
  return `Room: noise ${noise_db.toFixed(0)} dB, ${loop}`;
}

let vowelsAsked = 0;
let offered = "";
async function showVowels() {
  const asked = ++vowelsAsked;
  const vowels = await (await fetch("vowels")).json();
  if (asked !== vowelsAsked) return;
  drawChart(vowels);
  const labels = vowels.phonemes.map(({ label }) => label);
  if (offered === JSON.stringify(labels)) return; // the operator may have the list open
  offered = JSON.stringify(labels);
  const chosen = $("phoneme").value;
  $("phoneme").replaceChildren(...labels.map((label) => new Option(label, label, false, label === chosen)));
}

const SHOW = {
  cue: showStage,
  session: showStage,
  mouth: drawFace,
  sound: drawSound,
  picture: drawPicture,
  tract: drawTract,
  learned: showVowels,
  notice: (text) => tell(text, false),
  room: (room) => ($("room").textContent = describeRoom(room)),
  health: showHealth,
  seeing(seeing) {
    $("picture").hidden = !seeing;
    $("no-picture").hidden = seeing;
  },
  turns(turns) {
    $("turns").replaceChildren(...turns.map(turnRow).reverse());
    $("no-turns").hidden = turns.length > 0;
    showStage();
  },
};

$("repeat").onclick = () => send({ action: "repeat" });
$("skip").onclick = () => send({ action: "skip" });
$("undo").onclick = (event) => event.detail < 2 && amend("undo", state.turns.at(-1)); // no double click
$("pause").onclick = () => send({ action: state.session.held ? "resume" : "pause" });
$("stop").onclick = () => send({ action: "stop" });
$("naming").onsubmit = async (event) => {
  event.preventDefault();
  const refusal = await send({ action: "name", old: $("phoneme").value, new: $("new-name").value });
  if (!refusal) $("new-name").value = "";
  $("new-name").blur(); // so that the arrow keys reward again
};

drawChart({ phonemes: [], caregiver: [] });
follow(state, (news) => Object.entries(news).forEach(([name, panel]) => SHOW[name](panel)));
