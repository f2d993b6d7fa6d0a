import { $, drawFace, follow, offerRewards, order } from "./shared.js";

const WORDS = {
  en: {
    starting: "The robot is waking up",
    room: "Please stay quiet for a moment",
    robot: "Listen to the robot",
    imitate: "Your turn: imitate the robot",
    read: "Your turn: say this",
    free: "Your turn: say a vowel",
    reward: "Did the robot say it well?",
    paused: "Paused",
    finished: "That is all. Thank you!",
    lost: "Please wait",
    yes: "Yes",
    no: "No",
    on: "Recording",
    off: "Not recording",
    features: "measurements",
    audio: "sound",
    video: "video",
  },
  pt: {
    starting: "O robô está a acordar",
    room: "Por favor, fique em silêncio um momento",
    robot: "Ouça o robô",
    imitate: "É a sua vez: imite o robô",
    read: "É a sua vez: diga isto",
    free: "É a sua vez: diga uma vogal",
    reward: "O robô disse bem?",
    paused: "Em pausa",
    finished: "Terminámos. Obrigado!",
    lost: "Aguarde, por favor",
    yes: "Sim",
    no: "Não",
    on: "A gravar",
    off: "Não está a gravar",
    features: "medições",
    audio: "som",
    video: "vídeo",
  },
  it: {
    starting: "Il robot si sta svegliando",
    room: "Per favore, resta in silenzio un momento",
    robot: "Ascolta il robot",
    imitate: "Tocca a te: imita il robot",
    read: "Tocca a te: di’ questo",
    free: "Tocca a te: di’ una vocale",
    reward: "Il robot l’ha detto bene?",
    paused: "In pausa",
    finished: "Abbiamo finito. Grazie!",
    lost: "Attendi, per favore",
    yes: "Sì",
    no: "No",
    on: "Registrazione in corso",
    off: "Nessuna registrazione",
    features: "misure",
    audio: "audio",
    video: "video",
  },
};

const state = {};
const refreshRewards = offerRewards(state, order);

function instruction({ phase, game, card }) {
  if (phase !== "caregiver") return phase;
  if (game === "imitate_robot" || game === "calibrate") return "imitate";
  return card ? "read" : "free";
}

follow(state, ({ cue, mouth }) => {
  if (mouth) drawFace(mouth);
  if (!cue) return;
  const language = cue.language ?? "en";
  const words = WORDS[language];
  const kept = (cue.consent ?? []).map((scope) => words[scope]).filter(Boolean);
  document.documentElement.lang = language;
  document.body.dataset.phase = cue.phase;
  $("instruction").textContent = words[instruction(cue)] ?? "";
  $("card").textContent = cue.card;
  $("answers").hidden = cue.phase !== "reward";
  $("yes").textContent = words.yes;
  $("no").textContent = words.no;
  $("recording").textContent = cue.recording ? `${words.on}: ${kept.join(", ")}` : words.off;
  $("recording").classList.toggle("on", Boolean(cue.recording));
  refreshRewards();
});
