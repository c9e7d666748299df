/* The page's copy of the practice, and its talk with the server. */

const POLL_MS = 500;
const RETRY_MS = 1000;

/* The server understood, and said no. */
export class Refusal extends Error {}

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

async function ask(address, options) {
  const response = await fetch(address, options);
  if (response.status === 403) throw new Error("another run has this port now");
  if (response.ok) return response;
  const {error} = await response.json().catch(() => ({}));
  throw new Refusal(error ?? `the server answered ${response.status}`);
}

export class Link {
  /* `changed` is called whenever there may be something new to show. */
  constructor(changed) {
    Object.assign(this, {changed, known: new Map(), unsaved: [], sending: Promise.resolve()});
    Object.assign(this, {cut: false, ended: false});
    this.state = {version: 0, filmed: [], videos: [], divers: [], names: [], standing: null};
  }

  /* A dive, with what has been said of it but is still on its way. */
  dive(id) {
    const dive = this.known.get(id);
    const changes = this.unsaved.filter((each) => each.id === id).map((each) => each.changes);
    return changes.length ? {...dive, said: Object.assign({}, dive.said, ...changes)} : dive;
  }

  async poll() {
    while (!this.ended) {
      try {
        this.take(await (await ask(`state?since=${this.state.version}`)).json());
      } catch {
        this.cut = true;
      }
      this.changed();
      await pause(POLL_MS);
    }
  }

  take(news) {
    this.cut = false;
    if (news.version < this.state.version) return; // it was overtaken
    for (const dive of news.dives) this.known.set(dive.id, dive);
    this.state = news;
  }

  async post(address, body) {
    const options = {method: "POST", headers: {"Content-Type": "application/json"}, keepalive: true};
    const sent = ask(`${address}?since=${this.state.version}`, {...options, body: JSON.stringify(body)});
    const news = await (await sent).json();
    if (news.dives) this.take(news);
    return news;
  }

  /* Shows at once, and is sent in turn until it arrives. It rejects only with a Refusal. */
  say(id, changes) {
    this.unsaved.push({id, changes});
    const saved = this.sending.then(async () => {
      for (;;) {
        try {
          return await this.post(`dives/${id}`, changes);
        } catch (error) {
          if (error instanceof Refusal) throw error;
          this.cut = true;
          this.changed();
          await pause(RETRY_MS);
        }
      }
    }).finally(() => {
      this.unsaved.shift();
      this.changed();
    });
    this.sending = saved.catch(() => {});
    return saved;
  }

  async finish() {
    await this.sending;
    await this.post("finish", {});
    this.ended = true;
    this.changed();
  }
}

/* Clips are fetched ahead, one at a time, so that the next plays at once. */
export class Loops {
  static KEPT = 60;

  constructor() {
    Object.assign(this, {loops: new Map(), wanted: [], fetching: false});
  }

  get(id) {
    const loop = this.loops.get(id) ?? this.fetch(id);
    this.loops.delete(id);
    this.loops.set(id, loop); // last, as the most recently used
    return loop;
  }

  async fetch(id) {
    try {
      const response = await ask(`dives/${id}/loop`);
      const src = URL.createObjectURL(await response.blob());
      return {src, ...JSON.parse(response.headers.get("Timing"))};
    } catch (error) {
      return {error: error.message};
    }
  }

  async want(ids) {
    this.wanted = ids;
    if (this.fetching) return;
    this.fetching = true;
    for (let id; (id = this.wanted.find((each) => !this.loops.has(each))); ) {
      await this.get(id);
      const spare = [...this.loops.keys()].filter((each) => !this.wanted.includes(each));
      for (const old of spare.slice(0, Math.max(this.loops.size - Loops.KEPT, 0))) this.drop(old);
    }
    this.fetching = false;
  }

  drop(id) {
    this.loops.get(id)?.then(({src}) => src && URL.revokeObjectURL(src));
    this.loops.delete(id);
  }
}
