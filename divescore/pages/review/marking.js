/* Which dive is up, which come next, and what can be undone. */

const PINNED = 2; // coming dives that keep their place when the order changes, as their clips are ready
const AHEAD = 30;

export const isMarked = ({said}) => said.score !== null || said.failed;
export const diverOf = (dive) => dive.said.diver || dive.turn;
export const numberOf = (dive) => dive.said.dive || dive.number;

export class Marking {
  constructor(link, order) {
    Object.assign(this, {link, order, id: null, last: null, typed: "", coming: []});
    Object.assign(this, {skipped: [], visited: [], undoable: []});
    this.finished = false; // the dive that is up has just been marked, and no other is left
  }

  /* The undo list and the dive on the screen outlast a reload. */
  remember(storage, key) {
    const {id, last, order, skipped, undoable} = this;
    storage.setItem(key, JSON.stringify({id, last, order, skipped, undoable}));
  }

  recall(storage, key) {
    Object.assign(this, JSON.parse(storage.getItem(key)));
  }

  get dive() {
    return this.link.dive(this.id);
  }

  isOpen(id) {
    const dive = this.link.dive(id);
    return !isMarked(dive) && !dive.said.not_a_dive;
  }

  /* The unmarked dives in the order that they will be offered, with those that were skipped last. */
  plan() {
    const {filmed, standing} = this.link.state;
    const after = filmed.indexOf(this.id) + 1;
    const orders = {
      worth: () => [...this.coming.slice(0, PINNED), ...(standing?.worth ?? []), ...filmed],
      filmed: () => [...filmed.slice(after), ...filmed],
      newest: () => [...filmed].reverse(),
    };
    const fresh = orders[this.order]().filter((id) => !this.skipped.includes(id));
    const shown = new Set(filmed);
    const open = (id) => id !== this.id && shown.has(id) && this.isOpen(id);
    this.coming = [...new Set([...fresh, ...this.skipped])].filter(open).slice(0, AHEAD);
    return this.coming;
  }

  go(id) {
    if (id === undefined || id === this.id) return;
    if (this.id !== null) this.visited.push(this.id);
    Object.assign(this, {id, typed: "", finished: false});
  }

  next() {
    this.go(this.plan()[0]);
  }

  skip() {
    const {filmed} = this.link.state;
    this.skipped = [...this.skipped.filter((id) => id !== this.id), this.id];
    this.go(this.plan()[0] ?? filmed[(filmed.indexOf(this.id) + 1) % filmed.length]);
  }

  previous() {
    const {filmed} = this.link.state;
    this.id = this.visited.pop() ?? filmed[filmed.indexOf(this.id) - 1] ?? this.id;
    this.typed = "";
  }

  async say(changes, id = this.id) {
    const {said} = this.link.dive(id);
    const step = {id, before: Object.fromEntries(Object.keys(changes).map((name) => [name, said[name]]))};
    this.undoable.push(step);
    try {
      await this.link.say(id, changes);
    } catch (error) {
      this.undoable = this.undoable.filter((each) => each !== step);
      this.go(id); // so that it is not taken for saved
      throw error;
    }
  }

  /* An award also accepts the diver and the number that were on the screen. 0 is a failed dive. */
  award(score) {
    const {dive} = this;
    const changes = {score: score || null, failed: !score, not_a_dive: false};
    if (dive.turn && !dive.said.diver) changes.diver = dive.turn;
    if (score && !dive.said.dive) changes.accepted_dive = dive.number;
    return this.settle(changes);
  }

  notADive() {
    return this.dive.said.not_a_dive ? this.say({not_a_dive: false}) : this.settle({not_a_dive: true});
  }

  settle(changes) {
    const saved = this.say(changes);
    Object.assign(this, {last: this.id, typed: "", finished: true});
    this.next();
    return saved;
  }

  undo() {
    const step = this.undoable.pop();
    if (!step) return;
    this.go(step.id);
    Object.assign(this, {last: null, typed: ""});
    return this.link.say(step.id, step.before);
  }

  /* 7, 7. and 7.5 are awards, and so is 10. A digit that goes on from none of them starts again. */
  type(key) {
    const longer = this.typed + key;
    if (/^(10|\d?\.[05]?|\d)$/.test(longer)) this.typed = longer;
    else if (key !== ".") this.typed = key;
  }

  get typedAward() {
    return this.typed ? Number(this.typed.replace(/\.$/, ".5")) : null;
  }
}
