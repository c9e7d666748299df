
/* The dialog of viewer.html: it plays a card's dive, alone or beside another. */
class Viewer {
  constructor(dives, measures) {
    Object.assign(this, {dives, measures, place: null, other: null});
    const part = (this.part = (id) => document.getElementById(id));
    this.dialog = part("viewer");
    this.player = new Player(part("player"));
    this.playable = [...dives.keys()].filter((place) => dives[place].loop);
    for (const button of document.querySelectorAll("[data-compare]")) {
      button.hidden = this.playable.length < 2;
    }
    document.addEventListener("click", (event) => this.handleClick(event));
    document.addEventListener("keydown", (event) => this.dialog.open && this.handleKey(event));
    this.dialog.addEventListener("close", () => this.dialog.open || this.player.load());
    part("close").addEventListener("click", () => this.dialog.close());
    part("previous").addEventListener("click", () => this.move(-1));
    part("next").addEventListener("click", () => this.move(1));
    part("against").addEventListener("change", ({target: {value}}) => {
      this.show(this.place, value === "" ? null : Number(value));
    });
    part("align").addEventListener("change", ({target: {value}}) => this.align(value));
  }

  handleClick(event) {
    const {play, compare, at} = event.target.closest("[data-play], [data-compare]")?.dataset ?? {};
    if (!(play ?? compare)) return;
    event.preventDefault();
    const place = Number(play ?? compare);
    this.dialog.showModal();
    this.show(place, compare ? this.rivals(place)[0] : null);
    if (at) this.player.hold(this.player.at("takeoff_s") + Number(at));
  }

  handleKey(event) {
    if (this.player.handleKey(event)) return;
    if (event.target.closest("select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = {
      arrowup: () => this.move(-1),
      arrowdown: () => this.move(1),
      a: () => this.align(this.player.moment === "entry_s" ? "takeoff_s" : "entry_s"),
      c: () => this.show(this.place, this.other === null ? this.rivals(this.place)[0] : null),
    }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /* The dive before or after this one, as the cards are now sorted and filtered. */
  neighbour(by) {
    const cards = [...document.querySelectorAll("article[data-place]:not([hidden])")];
    const places = cards.map((card) => Number(card.dataset.place));
    const playable = places.filter((place) => this.dives[place].loop);
    return playable[playable.indexOf(this.place) + by];
  }

  move(by) {
    const place = this.neighbour(by);
    if (place !== undefined) this.show(place, this.other === null ? null : this.rivals(place)[0]);
  }

  align(moment) {
    this.part("align").value = moment;
    this.player.align(moment);
    this.dialog.focus();
  }

  /* From 0 for another repetition, by the same diver, to 3 for any other dive. */
  distance(one, other) {
    const sameDive = one.dive && one.dive === other.dive;
    const sameDiver = one.name && one.diver === other.diver;
    return (sameDive ? 0 : 2) + (sameDiver ? 0 : 1);
  }

  /* The other dives, most worth comparing first: so the diver's best of this dive, if any. */
  rivals(place) {
    const {dives} = this;
    const far = (other) => this.distance(dives[place], dives[other]);
    const award = (other) => dives[other].award ?? -1;
    const others = this.playable.filter((other) => other !== place);
    return others.sort((a, b) => far(a) - far(b) || award(b) - award(a));
  }

  label(place) {
    const {name, dive, mark, where} = this.dives[place];
    return [mark, name && `\u2068${name}\u2069`, dive, where].filter(Boolean).join(" · ");
  }

  show(place, other = null) {
    Object.assign(this, {place, other});
    const places = other === null ? [place] : [place, other];
    const label = (each) => (other === null ? "" : this.label(each));
    this.player.load(...places.map((each) => ({...this.dives[each].loop, label: label(each)})));
    this.dialog.classList.toggle("comparing", other !== null);
    this.part("viewer-title").textContent = this.label(place);
    this.part("previous").disabled = this.neighbour(-1) === undefined;
    this.part("next").disabled = this.neighbour(1) === undefined;
    this.offerRivals();
    this.tabulate(places.map((each) => this.dives[each].cells));
    this.dialog.focus(); // away from a menu or a button, which would take the player's keys
  }

  offerRivals() {
    const menu = this.part("against");
    menu.replaceChildren(new Option("nothing", ""));
    const groups = ["This diver, this dive", "The same dive", "This diver", "Other dives"].map(
      (label) => Player.add(menu, "optgroup", {label}),
    );
    for (const other of this.rivals(this.place)) {
      const group = groups[this.distance(this.dives[this.place], this.dives[other])];
      group.append(new Option(this.label(other), other));
    }
    for (const group of groups) if (!group.children.length) group.remove();
    menu.value = this.other ?? "";
  }

  /* One dive's measurements, or those in which two dives differ by more than the noise. */
  tabulate(columns) {
    const table = this.part("measured");
    const same = [];
    table.replaceChildren();
    this.measures.forEach(([, label, unit, noise], index) => {
      const values = columns.map((cells) => cells[index]);
      if (!values.every(Boolean)) return;
      const [one, other] = values;
      const alike = noise ? Math.abs(one - other) < noise - 1e-9 : one === other;
      if (values.length > 1 && alike) return same.push(label);
      const line = table.insertRow();
      Player.add(line, "th", {textContent: label, scope: "row"});
      for (const value of values) line.insertCell().textContent = value + unit;
    });
    if (columns.length > 1 && table.rows.length) {
      const heading = table.createTHead().insertRow();
      for (const textContent of ["what differs", "left", "right"]) {
        Player.add(heading, "th", {textContent});
      }
    }
    this.part("same").textContent = same.length ? `About the same: ${same.join(", ")}.` : "";
  }
}
