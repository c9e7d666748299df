/* Joins the keys and buttons, the marking, the player and the server. */

import {askAdd, askComment, askDive, askDiver, showHelp} from "./dialogs.js";
import {Link, Loops} from "./link.js";
import {Marking} from "./marking.js";
import {$, drawPage} from "./screen.js";

const BUSY_MS = 4000; // a new dive waits this long after a key, so that no mark goes to the wrong one
const BOUNCE_MS = 250; // a double tap marks one dive, and not the next as well
const PATIENCE_MS = 250; // before saying that a clip is on its way
const KEYS = {
  Enter: "enter", Backspace: "erase", Escape: "erase", ArrowDown: "skip", ArrowUp: "previous",
  f: "failed", x: "notADive", c: "comment", d: "dive", h: "height", n: "diver", u: "undo",
  "+": "add", "?": "help",
};
const PLAYER_KEYS = {" ": "toggle", ArrowLeft: "back", ArrowRight: "forward", s: "slower", e: "entry"};

const watching = "watch" in document.body.dataset;
const [link, loops, player] = [new Link(update), new Loops(), new Player($("player"), PLAYER_KEYS)];
const marking = new Marking(link, $("order").value);
const page = {playing: null, clipNote: "", refusal: "", newest: undefined, touched: -Infinity};

async function play(id) {
  Object.assign(page, {playing: id, clipNote: ""});
  player.load();
  if (id === null) return;
  const tell = (clipNote) => page.playing === id && update(Object.assign(page, {clipNote}));
  const slow = setTimeout(tell, PATIENCE_MS, "Cutting the clip…");
  const loop = await loops.get(id);
  clearTimeout(slow);
  if (loop.error) loops.drop(id);
  else if (page.playing === id) player.load(loop);
  tell(loop.error ? `This clip cannot be shown: ${loop.error}` : "");
}

/* Puts up the first dive, one that is found after all were marked, and the newest at the poolside. */
function offer() {
  const {filmed, standing} = link.state;
  if (!standing || marking.typed || document.querySelector("dialog[open]")) return;
  if (!filmed.includes(marking.id)) marking.id = null;
  const idle = marking.id === null || marking.finished || performance.now() - page.touched > BUSY_MS;
  if (watching && idle && filmed.at(-1) !== page.newest) ALWAYS.newest();
  else if (marking.finished) marking.next();
  else if (marking.id === null && (standing.ranked || marking.order !== "worth")) {
    marking.go(marking.plan()[0] ?? filmed[0]);
  }
}

function curtain() {
  if (link.ended) return "Your marks are saved. You can close this page.";
  if (marking.dive) return page.clipNote;
  if (link.state.activity !== "" || link.state.filmed.length) return "Looking for dives…";
  return watching ? "Waiting for a video to land in the folder…" : "No dive was found. If one was missed, add it.";
}

function trouble() {
  if (link.ended || !link.cut) return page.refusal;
  const unsaved = link.unsaved.length ? "Your last change is not saved. " : "Your marks are saved. ";
  return `divescore review has stopped. ${unsaved}Start it again to go on.`;
}

function update() {
  offer();
  const id = link.ended || !marking.dive ? null : marking.id;
  if (id !== page.playing) play(id);
  $("arrived").hidden = !watching || link.state.filmed.at(-1) === page.newest;
  drawPage(marking, curtain(), trouble());
  if (id !== null && !link.cut) loops.want([id, ...marking.plan()]);
}

const ON_A_DIVE = {
  enter: () => (marking.typed ? marking.award(marking.typedAward) : marking.isOpen(marking.id) || marking.next()),
  erase: () => (marking.typed = ""),
  type: (key) => marking.type(key),
  award: (score) => marking.award(Number(score)),
  name: (diver) => marking.say({diver}),
  failed: () => marking.award(0),
  notADive: () => marking.notADive(),
  skip: () => marking.skip(),
  previous: () => marking.previous(),
  undo: () => marking.undo(),
  diver: () => askDiver(marking),
  dive: () => askDive(marking, "dive"),
  height: () => askDive(marking, "height_m"),
  comment: () => askComment(marking),
};
const ALWAYS = {
  go: (id) => marking.go(Number(id)),
  newest: () => marking.go((page.newest = link.state.filmed.at(-1))),
  add: () => askAdd(marking, (id, isNew) => {
    if (isNew) marking.undoable.push({id, before: {not_a_dive: true}});
    marking.go(id);
    update();
  }),
  cancel: () => document.querySelector("dialog[open]").close(),
  help: showHelp,
  finish: () => link.finish(),
};

async function act(name, value) {
  const action = ALWAYS[name] ?? (marking.dive && !link.cut && ON_A_DIVE[name]);
  if (!action || link.ended) return;
  page.refusal = "";
  marking.finished = false;
  const done = action(value);
  update();
  try {
    await done;
  } catch (error) {
    page.refusal = `That was not saved: ${error.message}`;
    update();
  }
}

function keyAction({key, ctrlKey, metaKey, altKey}) {
  const letter = key.length === 1 ? key.toLowerCase() : key;
  if (ctrlKey || metaKey || altKey) return letter === "z" && !altKey ? ["undo"] : null;
  if (/^[\d.,]$/.test(key)) return ["type", key.replace(",", ".")];
  const diver = link.state.divers.find((each) => each.key === letter);
  return diver ? ["name", diver.name] : KEYS[letter] && [KEYS[letter]];
}

addEventListener("keydown", (event) => {
  page.touched = performance.now();
  const presses = event.target.closest("button") && [" ", "Enter"].includes(event.key) && !marking.typed;
  if (document.querySelector("dialog[open]") || presses || event.target.closest("select")) return;
  const action = !player.handleKey(event) && keyAction(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) act(...action); // a key that is held down marks one dive
});

addEventListener("click", (event) => {
  const bounced = event.detail > 1 && performance.now() - page.touched < BOUNCE_MS;
  const button = event.target.closest("button");
  page.touched = performance.now();
  if (!button || (bounced && button.dataset.award)) return;
  if (event.detail && !button.closest("dialog")) button.blur(); // so that Enter is the award's again
  const {do: name, award, diver, dive} = button.dataset;
  if (name) act(name);
  else if (award) act("award", award);
  else if (diver) act("name", diver);
  else if (dive) act("go", dive);
});

$("order").addEventListener("change", ({target}) => {
  Object.assign(marking, {order: target.value, coming: []});
  if (marking.dive && marking.isOpen(marking.id)) marking.id = null;
  target.blur();
  update();
});
addEventListener("beforeunload", (event) => link.unsaved.length > 1 && event.preventDefault());
addEventListener("pagehide", () => marking.remember(sessionStorage, location.pathname));
marking.recall(sessionStorage, location.pathname);
$("order").value = marking.order;
link.poll();
