import { $, drawCountdown, drawFace, element, follow, offerRewards, order } from "./shared.js";
import { WORDS } from "./words.js";

const state = { face: { spelling: "", keyword: "" } };
const refreshRewards = offerRewards(state, order);

function instruction({ phase, ending, imitator, card }, { spelling, keyword }) {
  if (ending) return ending === "complete" ? "complete" : "stopped";
  if (phase !== "caregiver") return phase;
  if (imitator === "caregiver") return "imitate";
  if (!card) return "free";
  if (/\[.+\]/.test(keyword)) return "sound";
  return spelling || keyword ? "read" : "name";
}

// "s[ee]" is shown as "see", with "ee" marked.
function write(id, text) {
  const parts = text.split(/\[(.+?)\]/);
  $(id).replaceChildren(...parts.map((part, n) => (n % 2 ? element("mark", "", part) : part)));
  $(id).style.setProperty("--letters", [...parts.join("")].length || 1);
}

function showCard({ spelling, keyword, picture }, words) {
  const isPart = spelling && /\[.+\]/.test(keyword);
  write("spelling", isPart ? `[${spelling}]` : spelling || keyword);
  $("spelling").className = isPart ? "whole" : "";
  write("keyword", spelling && keyword ? `${words.as_in} ${keyword}` : "");
  $("picture").hidden = !picture;
  if (picture && $("picture").src !== picture) $("picture").src = picture;
}

// The sound stops with its phase, so that the robot cannot take it for the reply.
let exampleShown = null;
function playExample({ phase, time_s }, { sound }) {
  if (phase !== "example") return $("example").pause();
  if (!sound || time_s === exampleShown) return;
  exampleShown = time_s;
  $("example").src = sound;
  $("example").play().catch(({ name }) => ($("muted").hidden = name !== "NotAllowedError"));
}

function showStage({ cue, face }) {
  const language = cue.language ?? "en";
  const words = WORDS[language];
  const isAnswered = cue.is_rewarded && ["robot", "reward"].includes(cue.phase);
  const kept = (cue.kept ?? []).map((scope) => words[scope]);
  document.documentElement.lang = language;
  document.body.dataset.phase = cue.phase;
  $("feedback").textContent = words[cue.feedback] ?? "";
  $("instruction").textContent = words[instruction(cue, face)] ?? "";
  $("card").hidden = !cue.card;
  $("answers").hidden = !isAnswered;
  $("untaught").hidden = cue.learns ?? true;
  $("unkept").hidden = !cue.is_free;
  for (const id of ["yes", "no", "untaught", "unkept", "muted"]) $(id).textContent = words[id];
  $("recording").textContent = cue.recording ? `${words.on}: ${kept.join(", ")}` : words.off;
  $("recording").classList.toggle("on", Boolean(cue.recording));
  showCard(face, words);
  playExample(cue, face);
  refreshRewards();
}

addEventListener("click", () => ($("muted").hidden = true)); // a browser plays sound only after one

follow(state, ({ cue, face, countdown, mouth }) => {
  if (mouth) drawFace(mouth);
  if (countdown) drawCountdown(countdown);
  if (cue || face) showStage(state);
});
