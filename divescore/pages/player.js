"use strict";

/* Loops one dive, or several side by side and in step. Its styles are in player.css.
 *
 *   const player = new Player(element);          // it fills the element, so give that a height
 *   player.load({src, ...timing});               // `Loop.timing()`; `label` and `poster` if wanted
 *   player.load(one, other); player.align("entry_s");
 *   addEventListener("keydown", (event) => player.handleKey(event) || yourOwnKeys(event));
 *
 * A position is in seconds from the moment that the loops are aligned at.
 */
class Player {
  static KEYS = {
    " ": "toggle", ArrowLeft: "back", ArrowRight: "forward", s: "slower", t: "takeoff", e: "entry",
  };
  static BUTTONS = [
    ["toggle", "Pause", "Play or pause"],
    ["back", "‹", "One frame back"],
    ["forward", "›", "One frame on"],
    ["slower", "1×", "Slow motion"],
    ["takeoff", "Take-off", "Jump to the take-off"],
    ["entry", "Entry", "Jump to the entry"],
  ];
  static SPEEDS = [[1, "1×"], [0.5, "½×"], [0.25, "¼×"]];
  static DRIFT_S = 0.07; // a loop that is further than this out of step is put back
  static DRAG_PX = 10; // of a finger across the picture, for each frame

  /* `keys` maps a KeyboardEvent's key to the name of one of the buttons' actions. */
  constructor(root, keys = Player.KEYS) {
    Object.assign(this, {root, keys, loops: [], screens: [], buttons: {}});
    Object.assign(this, {moment: "takeoff_s", speed: 0, playing: false, held: 0});
    root.classList.add("player");
    this.stage = Player.add(root, "div", {className: "player-stage"});
    const line = Player.add(root, "div", {className: "player-line"});
    this.flight = Player.add(line, "span", {className: "player-flight"});
    this.slider = Player.add(line, "input", {type: "range", step: "any", tabIndex: -1});
    this.slider.setAttribute("aria-label", "Time");
    this.slider.addEventListener("input", () => this.hold(Number(this.slider.value)));
    const bar = Player.add(root, "div", {className: "player-bar"});
    for (const [action, textContent, label] of Player.BUTTONS) {
      const key = Object.keys(keys).find((each) => keys[each] === action);
      const name = {" ": "Space", ArrowLeft: "←", ArrowRight: "→"}[key] ?? key?.toUpperCase();
      const title = name ? `${label} (${name})` : label;
      const button = Player.add(bar, "button", {type: "button", textContent, title});
      button.dataset.action = action;
      button.setAttribute("aria-label", label);
      button.addEventListener("click", () => this[action]());
      // A click leaves the focus where it was, so that the page's keys go on working.
      button.addEventListener("mousedown", (event) => event.preventDefault());
      this.buttons[action] = button;
    }
    this.clock = Player.add(bar, "span", {className: "player-clock"});
    this.listenForDrags();
  }

  static add(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  /* Plays these loops from their start. With none, it stops and lets go of its clips. */
  load(...loops) {
    this.loops = loops;
    // The same elements are used again, since a phone has few decoders.
    while (this.screens.length < loops.length) this.screens.push(this.addScreen());
    this.screens.forEach(({figure, video, caption}, index) => {
      const loop = loops[index];
      figure.hidden = !loop;
      caption.textContent = loop?.label ?? "";
      for (const name of ["poster", "src"]) {
        if (loop?.[name]) video[name] = loop[name];
        else video.removeAttribute(name);
      }
      if (!loop) video.load();
    });
    this.playing = false;
    cancelAnimationFrame(this.ticking);
    if (!loops.length) return;
    this.buttons.entry.disabled = loops[0].entry_s === null;
    this.align(this.moment);
  }

  addScreen() {
    const figure = Player.add(this.stage, "figure");
    const video = Player.add(figure, "video", {muted: true, playsInline: true, preload: "auto"});
    const caption = Player.add(figure, "figcaption");
    video.addEventListener("ended", () => {
      if (this.playing && video === this.videos[this.leader]) this.play(this.start);
    });
    video.addEventListener("loadedmetadata", () => this.playing || this.seek(this.held));
    video.addEventListener("error", () => (caption.textContent = "This clip cannot be played"));
    return {figure, video, caption};
  }

  get videos() {
    return this.loops.map((_, index) => this.screens[index].video);
  }

  /* Puts the loops in step at "takeoff_s" or at "entry_s", and plays them. */
  align(moment) {
    this.moment = moment;
    const known = this.loops.every((loop) => loop[moment] !== null);
    this.anchors = this.loops.map((loop) => (known ? loop[moment] : loop.takeoff_s));
    const tails = this.loops.map((loop, at) => loop.duration_s - 1 / loop.fps - this.anchors[at]);
    this.start = -Math.min(...this.anchors);
    this.end = Math.max(...tails);
    this.leader = tails.indexOf(this.end);
    this.frame_s = 1 / Math.max(...this.loops.map((loop) => loop.fps));
    Object.assign(this.slider, {min: this.start, max: this.end});
    const share = (position) => `${(100 * (position - this.start)) / (this.end - this.start)}%`;
    this.flight.style.setProperty("--from", share(this.at("takeoff_s")));
    this.flight.style.setProperty("--to", share(this.at("entry_s")));
    this.play(this.start);
  }

  /* The position of the first loop's "takeoff_s" or "entry_s". */
  at(moment) {
    return (this.loops[0][moment] ?? this.loops[0].duration_s) - this.anchors[0];
  }

  get position() {
    if (!this.playing) return this.held;
    const {fps} = this.loops[this.leader];
    return Math.floor(this.videos[this.leader].currentTime * fps) / fps - this.anchors[this.leader];
  }

  seek(position) {
    this.held = Math.min(Math.max(position, this.start), this.end);
    this.videos.forEach((video, index) => {
      const {fps, duration_s} = this.loops[index];
      const frame = Math.round((this.held + this.anchors[index]) * fps);
      // The middle of a frame, since at its edge browsers differ on which to show.
      const time_s = Math.min((frame + 0.5) / fps, duration_s - 0.5 / fps);
      if (video.readyState || frame) video.currentTime = time_s;
    });
  }

  play(position = this.held) {
    if (!this.loops.length) return;
    this.seek(position < this.end ? position : this.start);
    this.playing = true;
    for (const video of this.videos) {
      video.defaultPlaybackRate = video.playbackRate = Player.SPEEDS[this.speed][0];
      // A phone that is saving power plays nothing until it is touched.
      video.play().catch((error) => error.name === "NotAllowedError" && this.hold(this.held));
    }
    this.tick();
  }

  /* Pauses at a position. */
  hold(position = this.position) {
    if (!this.loops.length) return;
    this.playing = false;
    for (const video of this.videos) video.pause();
    this.seek(position);
    this.tick();
  }

  tick() {
    cancelAnimationFrame(this.ticking);
    const position = this.position;
    const since_s = position - this.at("takeoff_s");
    this.slider.value = position;
    this.clock.textContent = `${since_s < -0.005 ? "−" : "+"}${Math.abs(since_s).toFixed(2)} s`;
    for (const [action, text] of [
      ["toggle", this.playing ? "Pause" : "Play"],
      ["slower", Player.SPEEDS[this.speed][1]],
    ]) {
      // Safari drops a click on text that was replaced while it was pressed.
      if (this.buttons[action].textContent !== text) this.buttons[action].textContent = text;
    }
    if (!this.playing) return;
    this.keepInStep();
    this.ticking = requestAnimationFrame(() => this.tick());
  }

  /* Those that are ahead wait for the hindmost, since seeking would only put that further back. */
  keepInStep() {
    const running = this.videos.filter((video) => !video.ended && !video.error);
    const positionOf = (video) => video.currentTime - this.anchors[this.videos.indexOf(video)];
    const last = Math.min(...running.map(positionOf));
    for (const video of running.length > 1 ? running : []) {
      const ahead_s = positionOf(video) - last;
      if (ahead_s > Player.DRIFT_S * video.playbackRate) video.pause();
      else if (video.paused && ahead_s <= this.frame_s / 2) video.play().catch(() => {});
    }
    if (running.length === 1 && running[0].paused) running[0].play().catch(() => {});
  }

  toggle() {
    if (this.playing) this.hold();
    else this.play();
  }

  back() {
    this.hold(this.position - this.frame_s);
  }

  forward() {
    this.hold(this.position + this.frame_s);
  }

  slower() {
    this.speed = (this.speed + 1) % Player.SPEEDS.length;
    if (this.loops.length) this.play(this.position);
  }

  takeoff() {
    if (this.loops.length) this.hold(this.at("takeoff_s"));
  }

  entry() {
    if (this.loops.length) this.hold(this.at("entry_s"));
  }

  /* Whether the key was one of the player's. Keys typed into a field are left alone. */
  handleKey(event) {
    const action = this.keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const typing = event.target.closest?.("textarea, select, input:not([type=range])");
    if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return false;
    event.preventDefault();
    this[action]();
    return true;
  }

  /* A tap on the picture plays or pauses, and a drag across it goes frame by frame. */
  listenForDrags() {
    let drag = null;
    this.stage.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      drag = {x: event.clientX, from: this.position, moved: false};
      this.stage.setPointerCapture(event.pointerId);
    });
    this.stage.addEventListener("pointermove", (event) => {
      if (!drag) return;
      const frames = Math.trunc((event.clientX - drag.x) / Player.DRAG_PX);
      drag.moved ||= frames !== 0;
      if (drag.moved) this.hold(drag.from + frames * this.frame_s);
    });
    this.stage.addEventListener("pointerup", () => {
      if (drag && !drag.moved) this.toggle();
      drag = null;
    });
    this.stage.addEventListener("pointercancel", () => (drag = null));
  }
}
