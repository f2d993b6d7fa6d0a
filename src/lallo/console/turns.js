// The last turns. Each keeps one place in the list, which wraps round, so that no row ever moves
// under the pointer. The place that the next turn will take is empty beforehand.
import { $, element } from "./shared.js";

const PLACES = 7;

export const GAMES = {
  calibrate: "calibration",
  babble: "babbling",
  imitate_robot: "caregiver imitates",
  imitate_caregiver: "robot imitates",
  test: "test",
  play: "free play",
  invite: "robot invites",
};

function contents(turn, send) {
  const button = (action, words) => {
    const made = element("button", action, words);
    made.onclick = (event) => event.detail < 2 && send({ action, participant: turn.participant, turn: turn.number });
    return made;
  };
  const facts = [
    turn.name && turn.name !== turn.card && `called ${turn.name}`,
    turn.reward !== "none" && `reward: ${turn.reward}`,
    turn.teaches && "learned",
    turn.label && `heard ${turn.label} (${Math.round(100 * turn.confidence)}%)`,
    turn.practice && "practice",
    GAMES[turn.game],
    turn.latency_s > 0 && `${Math.round(1000 * turn.latency_s)} ms`,
  ];
  const outcome = turn.undone ? "undone" : turn.outcome;
  const buttons = [
    ["unsure", "rejected"].includes(outcome) && button("accept", "Accept"),
    ["unsure", "accepted"].includes(outcome) && button("reject", "Reject"),
    turn.undone ? button("revert", "Restore") : button("undo", "Undo"),
  ];
  const line = (tag, className, text) => Object.assign(element(tag, className, text), { title: text });
  return [
    element("span", `outcome ${outcome}`, outcome),
    line("span", "words", `${turn.number}${turn.card && ` [${turn.card}]`}: ${turn.reason}`),
    line("small", "", facts.filter(Boolean).join(" · ")),
    element("span", "buttons", ...(turn.participant ? buttons.filter(Boolean) : [])),
  ];
}

export function showTurns(turns, send) {
  const list = $("turns");
  while (list.children.length < PLACES) list.append(element("li", ""));
  [...list.children].forEach((row, place) => {
    const turn = turns.find(({ number, participant }) => (participant ? number % PLACES : 0) === place);
    const shown = JSON.stringify(turn);
    if (row.shown !== shown) row.replaceChildren(...(turn ? contents(turn, send) : []));
    row.shown = shown;
    row.classList.toggle("newest", Boolean(turn) && turn === turns.at(-1));
  });
  list.hidden = !turns.length;
  $("no-turns").hidden = turns.length > 0;
}
