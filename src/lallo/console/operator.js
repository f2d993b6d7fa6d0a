import { drawChart, drawPicture, drawSound, drawTract } from "./displays.js";
import { $, drawCountdown, drawFace, element, follow, offerRewards, order } from "./shared.js";
import { GAMES, showTurns } from "./turns.js";

const PHASES = {
  starting: "Starting",
  room: "Measuring the room",
  robot: "Robot's turn",
  example: "Playing the card's sound",
  caregiver: "Caregiver's turn",
  reward: "Was that right?",
  rest: "Between turns",
  paused: "Paused",
  lost: "No contact with the console",
};
const GO_ON = "run the same command with --resume. Both pages then reconnect.";
const ENDINGS = {
  complete: ["Session complete", "Next, run lallo report on the study's folder, or begin with another --participant."],
  stopped: ["Session stopped", `The finished turns are saved. To go on, ${GO_ON}`],
  closed: ["Session interrupted", `lallo was closed, and the finished turns are saved. To go on, ${GO_ON}`],
  failed: ["The session cannot go on", ""],
};

const state = { session: {}, face: {} };

function tell({ state: outcome, words }) {
  $("notice").textContent = outcome === "refused" ? `Not done. ${words[0].toUpperCase()}${words.slice(1)}` : words;
  $("notice").className = outcome;
}

// One after another, so that a name's letters and its reward arrive in order.
let sent = Promise.resolve();
function send(request) {
  sent = sent.then(async () => {
    const refusal = await order(request);
    if (refusal) tell({ state: "refused", words: refusal });
    return refusal;
  });
  return sent;
}

const nameField = $("reward-name");

// After the name, Enter and → say yes.
function answerAfterName({ key, target }) {
  const isAtEnd = nameField.selectionStart === nameField.value.length;
  if (target === nameField && (key === "Enter" || (key === "ArrowRight" && isAtEnd))) {
    nameField.blur();
    return true;
  }
}

const refreshRewards = offerRewards(state, (request) => send({ ...request, name: nameField.value }), answerAfterName);

function banner({ phase, ending, game }, { participant, turn, attempt, note }, inTurn) {
  if (phase === "lost") return [PHASES.lost, `Reconnecting. If the command has ended, ${GO_ON}`];
  if (ending === "failed") return [ENDINGS.failed[0], note];
  if (ending) return participant ? ENDINGS[ending] : ["Free play has ended", "No sound or picture was kept."];
  const where = inTurn && `Turn ${turn}: ${GAMES[game]}${attempt ? `, attempt ${attempt + 1}` : ""}`;
  return [PHASES[phase], [where, note].filter(Boolean).join("; ")];
}

let turnShown;

function showStage() {
  const { cue, session, face } = state;
  const inTurn = ["robot", "example", "caregiver", "reward"].includes(cue.phase);
  const isOver = ["finished", "lost"].includes(cue.phase);
  const scopes = cue.consent?.length ? ` · consent: ${cue.consent.join(", ")}` : "";
  const turn = `${session.participant} ${session.turn}`;
  if (turn !== turnShown) nameField.value = session.name ?? ""; // a name is for one turn's sound
  turnShown = turn;
  document.body.dataset.phase = cue.phase;
  [$("whose").textContent, $("detail").textContent] = banner(cue, session, inTurn);
  $("card").textContent = cue.card;
  $("shown").textContent = cue.card && face.keyword.replace(/[[\]]/g, "");
  $("called").textContent = inTurn && session.name ? `A yes will call it ${session.name}` : "";
  $("participant").textContent = session.participant || (cue.phase === "starting" ? "" : "Free play");
  $("progress").hidden = !session.participant;
  $("progress").value = session.share_done ?? 0;
  $("recording").textContent = (cue.recording ? "Recording" : "Not recording") + scopes;
  $("recording").classList.toggle("on", Boolean(cue.recording));
  $("untaught").hidden = cue.learns ?? true;
  $("pause").textContent = session.held ? "Resume" : "Pause";
  $("undo").textContent = session.change ? `Undo ${session.change.words}` : "No change to undo";
  $("undo").disabled = !session.change;
  $("repeat").disabled = $("skip").disabled = !inTurn;
  nameField.disabled = !(inTurn && cue.is_rewarded);
  $("controls").disabled = isOver;
  if (isOver) $("stopping").close();
  refreshRewards();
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
  // If the console has gone, the chart is asked for again when it is back.
  const vowels = await fetch("vowels").then((response) => response.json()).catch(() => null);
  if (!vowels || asked !== vowelsAsked) return;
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
  face: showStage,
  countdown: drawCountdown,
  mouth: drawFace,
  sound: drawSound,
  picture: drawPicture,
  tract: drawTract,
  learned: showVowels,
  notice: tell,
  room: (room) => ($("room").textContent = describeRoom(room)),
  health: showHealth,
  seeing(seeing) {
    $("picture").hidden = !seeing;
    $("no-picture").hidden = seeing;
  },
  turns: (turns) => showTurns(turns, send),
};

// A button acts on what it said when it was pressed, even if that changes before it is released.
function onPress(id, request) {
  let pressed;
  $(id).onpointerdown = () => (pressed = request());
  $(id).onclick = ({ detail }) => detail < 2 && send(detail ? pressed : request());
}

onPress("repeat", () => ({ action: "repeat", turn: state.session.turn }));
onPress("skip", () => ({ action: "skip", turn: state.session.turn }));
onPress("undo", () => state.session.change?.revert);
onPress("pause", () => ({ action: state.session.held ? "resume" : "pause" }));
nameField.oninput = () => send({ action: "call", turn: state.session.turn, name: nameField.value });
$("stop").onclick = () => $("stopping").showModal();
$("stop-now").onclick = () => send({ action: "stop" });
$("naming").onsubmit = async (event) => {
  event.preventDefault();
  const refusal = await send({ action: "name", old: $("phoneme").value, new: $("new-name").value });
  if (!refusal) $("new-name").value = "";
  $("new-name").blur(); // so that the arrow keys reward again
};

drawChart({ phonemes: [], caregiver: [] });
follow(state, (news) => Object.entries(news).forEach(([name, panel]) => SHOW[name](panel)));
