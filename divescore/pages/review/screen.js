/* Draws the page. Whatever a person typed goes in as text, never as markup. */

import {diverOf, isMarked, numberOf} from "./marking.js";

export const $ = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function clock(time_s) {
  const tenths = Math.round(10 * time_s);
  const minutes = Math.floor(tenths / 600);
  const seconds = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  if (minutes < 60) return `${minutes}:${seconds}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds}`;
}

const halves = (score) => String(score).replace(/(^0)?\.5$/, "½");
const markOf = ({said}) => (said.failed ? "Failed" : halves(said.score));

/* Rebuilds an element only when its facts change, since Safari drops a click on what is replaced. */
const drawn = new WeakMap();
function draw(element, facts, children = () => [facts]) {
  const key = JSON.stringify(facts);
  if (drawn.get(element) !== key) element.replaceChildren(...children());
  drawn.set(element, key);
}

function drawHeader(link, dives) {
  const {standing, activity, videos} = link.state;
  const real = dives.filter((dive) => !dive.said.not_a_dive);
  const marked = real.filter(isMarked).length;
  const count = marked && marked === real.length ? `All ${marked}` : `${marked} of ${real.length}`;
  draw($("count"), `${count} marked`);
  const unread = videos.filter((video) => video.note).map(({name, note}) => `${name}: ${note}`);
  const more = unread.length > 2 ? `${unread.length - 2} more files have faults` : "";
  draw($("activity"), [activity && `${activity}…`, ...unread.slice(0, 2), more].filter(Boolean).join(" · "));
  if (!standing) return;
  const {marks, error, shipped_error, fewest} = standing;
  draw($("closeness"), [marks, error], () =>
    error === null
      ? [`Mark ${fewest - marks}${marks ? " more" : " dives"} to see how close it comes to you`]
      : [
          make("b", {}, error.toFixed(2)),
          ` from your award on average, after ${marks} marks (${shipped_error.toFixed(2)} with none)`,
        ],
  );
}

function drawDivers(divers, dive) {
  const name = dive ? diverOf(dive) : "";
  const chip = (label, key) =>
    make("button", {type: "button"}, make("span", {}, label), key ? make("kbd", {}, key) : "");
  draw($("divers"), divers, () => {
    const other = chip(divers.length ? "Other…" : "Name the diver…", "n");
    other.dataset.do = "diver";
    const chips = divers.map((diver) => chip(diver.name, diver.key));
    chips.forEach((each, at) => (each.dataset.diver = divers[at].name));
    return [...chips, other];
  });
  for (const button of $("divers").querySelectorAll("[data-diver]")) {
    const chosen = button.dataset.diver.toLowerCase() === name.toLowerCase();
    if (chosen && button.getAttribute("aria-pressed") !== "true") centre(button);
    button.setAttribute("aria-pressed", chosen);
    button.classList.toggle("turn", chosen && !dive.said.diver);
  }
}

function centre(button) {
  const row = button.parentElement;
  row.scrollLeft = button.offsetLeft - (row.clientWidth - button.offsetWidth) / 2;
}

function drawDive(marking, dive) {
  const {filmed, videos} = marking.link.state;
  const {said} = dive;
  const height_m = said.height_m ?? dive.height_m;
  draw($("number"), `${numberOf(dive) || "Dive?"} · ${height_m ? `${height_m} m` : "height?"}`);
  draw($("name"), dive.name || (dive.perhaps && !said.dive ? `Perhaps ${dive.perhaps}` : ""));
  const video = videos.find(({number}) => number === dive.video)?.name;
  const where = `Dive ${filmed.indexOf(dive.id) + 1} · ${video} at ${clock(dive.entry_s)}`;
  const notes = [dive.note && `Not scored: ${dive.note}`, said.comment && `“${said.comment}”`];
  draw($("where"), [where, ...notes].filter(Boolean).join(" · "));
  const typed = marking.typedAward;
  for (const button of $("awards").children) {
    button.setAttribute("aria-pressed", Number(button.dataset.award) === said.score);
    button.classList.toggle("typed", Number(button.dataset.award) === typed);
  }
  const hint = "Type 7 or 7. for 7½, then Enter";
  draw($("prompt"), typed === null ? hint : `Enter gives ${typed ? halves(typed) : "a failed dive"}`);
  const pressed = {failed: said.failed, notADive: said.not_a_dive, comment: Boolean(said.comment)};
  for (const [action, on] of Object.entries(pressed)) {
    $("actions").querySelector(`[data-do=${action}]`).setAttribute("aria-pressed", on);
  }
}

/* Our opinion of the dive on the screen once it is marked, and until then of the one before. */
function drawVerdict(marking) {
  const dive = [marking.dive, marking.link.dive(marking.last)].find((each) => each && isMarked(each));
  $("verdict").hidden = !dive;
  if (!dive) return;
  const {opinion} = dive;
  const which = dive.id === marking.id ? "This dive" : "Last dive";
  draw($("verdict-of"), [which, diverOf(dive), numberOf(dive)].filter(Boolean).join(" · "));
  draw($("yours"), markOf(dive));
  draw($("ours"), opinion ? opinion.score.toFixed(1) : "–");
  draw($("range"), opinion ? `${opinion.low.toFixed(1)}–${opinion.high.toFixed(1)}` : "");
  draw($("commentary"), opinion?.commentary ?? "");
}

const tiles = new Map();
function drawStrip(dives, current) {
  for (const dive of dives) {
    if (!tiles.has(dive.id)) tiles.set(dive.id, make("button", {type: "button", tabIndex: -1}));
  }
  draw($("strip"), dives.map(({id}) => id), () => dives.map(({id}) => tiles.get(id)));
  dives.forEach((dive, at) => {
    const tile = tiles.get(dive.id);
    const lines = [isMarked(dive) ? markOf(dive) : numberOf(dive) || "?", diverOf(dive) || at + 1];
    draw(tile, [lines, isMarked(dive), dive.said.not_a_dive], () => {
      tile.dataset.dive = dive.id;
      tile.className = dive.said.not_a_dive ? "struck" : isMarked(dive) ? "marked" : "";
      return [make("b", {}, lines[0]), make("small", {}, lines[1])];
    });
    if (tile.hasAttribute("aria-current") === (dive.id === current)) return;
    if (dive.id !== current) return tile.removeAttribute("aria-current");
    tile.setAttribute("aria-current", true);
    centre(tile);
  });
}

/* `curtain` stands in for the clip, and `trouble` is a warning. Either may be "". */
export function drawPage(marking, curtain, trouble) {
  const {link, dive} = marking;
  const dives = link.state.filmed.map((id) => link.dive(id));
  for (const [id, text] of Object.entries({curtain, trouble})) {
    $(id).hidden = !text;
    draw($(id), text);
  }
  drawHeader(link, dives);
  drawDivers(link.state.divers, dive);
  for (const button of $("panel").querySelectorAll("button")) button.disabled = !dive || link.ended;
  for (const button of document.querySelectorAll("nav button")) button.disabled = link.ended;
  if (dive) drawDive(marking, dive);
  drawVerdict(marking);
  drawStrip(dives, marking.id);
}
