/* The questions that need typing. Each stays open until the server has taken its answer. */

import {diverOf, numberOf} from "./marking.js";
import {$, clock, make} from "./screen.js";

const USUAL = 8; // dive numbers that are offered as buttons

function ask(name, values, save, first = Object.keys(values)[0]) {
  const dialog = $(`ask-${name}`);
  const form = dialog.querySelector("form");
  const [error, button] = [form.querySelector(".error"), form.querySelector(".main")];
  for (const [field, value] of Object.entries(values)) form.elements[field].value = value ?? "";
  error?.replaceChildren();
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await save(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (refusal) {
      error.textContent = refusal.message.replace(/^./, (letter) => letter.toUpperCase());
    }
    button.disabled = false;
  };
  dialog.showModal();
  form.elements[first]?.focus();
  form.elements[first]?.select?.();
  return form;
}

export function askDiver(marking) {
  const {dive} = marking;
  $("names").replaceChildren(...marking.link.state.names.map((value) => make("option", {value})));
  ask("diver", {diver: diverOf(dive)}, (changes) => marking.say(changes, dive.id));
}

export function askComment(marking) {
  const {dive} = marking;
  ask("comment", {comment: dive.said.comment}, (changes) => marking.say(changes, dive.id));
}

export function askDive(marking, first) {
  const {dive, link} = marking;
  const values = {dive: numberOf(dive), height_m: dive.said.height_m};
  let asked = first;
  const save = (typed) => {
    const changes = {height_m: typed.height_m.trim() || null};
    // Giving a height says nothing of the number that was already there.
    if (asked === "dive" || typed.dive !== values.dive) changes.dive = typed.dive;
    return marking.say(changes, dive.id);
  };
  const form = ask("dive", values, save, first);
  const counts = new Map();
  for (const number of link.state.filmed.map((id) => numberOf(link.dive(id)))) {
    counts.set(number, (counts.get(number) ?? 0) + 1);
  }
  const commonest = [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one));
  const usual = [...new Set([dive.perhaps, ...commonest])].filter(Boolean).slice(0, USUAL).sort();
  const button = (value) => make("button", {type: "button", tabIndex: -1, value}, value);
  $("usual").replaceChildren(...usual.map(button));
  for (const [chips, field] of [["usual", "dive"], ["heights", "height_m"]]) {
    $(chips).onclick = ({target}) => {
      if (!target.value) return;
      form.elements[(asked = field)].value = target.value;
      form.querySelector(".main").click();
    };
  }
}

export function askAdd(marking, added) {
  const {dive, link} = marking;
  const {videos, filmed} = link.state;
  if (!videos.length) return;
  const {video, slider, time} = $("ask-add").querySelector("form").elements;
  video.replaceChildren(...videos.map(({number, name}) => make("option", {value: number}, name)));

  // One picture is on its way at a time, however fast the slider moves.
  const still = $("still");
  const showStill = () => {
    const src = `videos/${video.value}/still?time=${encodeURIComponent(time.value.trim() || 0)}`;
    if (still.complete && still.getAttribute("src") !== src) still.src = src;
  };
  const showVideo = () => {
    const number = Number(video.value);
    const times = filmed.map((id) => link.dive(id)).filter((each) => each.video === number);
    const listed = times.slice(0, 12).map(({entry_s}) => clock(entry_s)).join(", ");
    $("found").textContent = listed ? `Found: ${listed}${times.length > 12 ? "…" : ""}` : "No dive was found in it.";
    slider.max = videos.find((each) => each.number === number).duration_s ?? 0;
    showStill();
  };
  still.onload = still.onerror = time.oninput = showStill;
  video.onchange = showVideo;
  slider.oninput = () => {
    time.value = clock(Number(slider.value));
    showStill();
  };
  const values = {time: dive ? clock(dive.entry_s) : "", video: dive?.video ?? videos[0].number};
  ask("add", values, async (typed) => {
    $("found").textContent = "Looking there…";
    const news = await link.post(`videos/${typed.video}`, {time: typed.time}).finally(showVideo);
    added(news.added, news.new);
  });
  showVideo();
  slider.value = dive?.entry_s ?? 0;
}

export function showHelp() {
  ask("help", {}, () => {});
}
