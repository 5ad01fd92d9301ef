// Sends a batch of pictures and ZIPs, outlasts a stopped server, and accounts for every file.

import { call, counted, Outage } from "./api.js";
import { pause, refresh } from "./live.js";
import { Report } from "./report.js";

const AT_ONCE = 3;
const IDS_A_REQUEST = 50;
const NEVER_SHOWN_MS = 120_000;

async function isReadable(file) {
  return file.slice(0, 1).arrayBuffer().then(() => true, () => false);
}

async function isUp() {
  return fetch("/healthz").then(() => true, () => false);
}

export class Batch {
  #collection;
  #restoring;
  #report = new Report();
  #waiting;
  #unsent;
  #outage = "";
  /** Each added work that has not been checked yet, by id. */
  #unchecked = new Map();
  #firstWith = new Map();
  #tally = { added: 0, repeat: 0, refused: 0, hidden: 0 };

  /** `files` are pairs of a path within the drop and a File. */
  constructor(collection, files, { restoring = false } = {}) {
    this.#collection = collection;
    this.#restoring = restoring;
    this.#waiting = [...files];
    this.#unsent = files.length;
    this.#say();
  }

  /** Returns once all are on the server. The report goes on until each has been opened there. */
  async send() {
    const sender = async () => {
      for (let next; (next = this.#waiting.shift()); this.#unsent--) await this.#sendOne(...next);
    };
    const sent = Promise.all(Array.from({ length: AT_ONCE }, sender));
    this.#follow();
    await sent;
    this.#say();
  }

  async #sendOne(name, file) {
    const body = new FormData();
    body.append("name", name);
    body.append("restore_deleted", this.#restoring);
    body.append("file", file);
    for (let retried = false, broken = 0; ; retried = true) {
      try {
        const { files, notices } = await call("POST", `${this.#collection}/files`, body);
        this.#outage = "";
        for (const notice of notices) this.#report.name(notice);
        return files.forEach((one) => this.#note(one, retried, [name, file]));
      } catch (error) {
        if (!(error instanceof Outage)) return this.#refuse(name, error.message);
        if (!(await isReadable(file))) return this.#refuse(name, "it cannot be read on this computer");
        // A server that is up but keeps cutting one file off, as a proxy does past its limit.
        if (error.unanswered && (await isUp()) && ++broken === 3) return this.#refuse(name, "the server broke off its upload");
        this.#outage = error.message;
        this.#say();
        await pause(1);
      }
    }
  }

  #note({ name, state, id, cause }, retried, dropped) {
    // After an outage, the try whose answer was lost may have been taken.
    if (state === "added" || (state === "repeat" && retried)) {
      this.#tally.added++;
      this.#unchecked.set(id, { name, since: Date.now() });
    } else if (state === "repeat") {
      this.#tally.repeat++;
      this.#report.name(`${name} is a repeat: ${cause}`);
    } else if (state === "hidden") {
      this.#tally.hidden++;
    } else {
      const run = () => new Batch(this.#collection, [dropped], { restoring: true }).send();
      const label = name === dropped[0] ? "Add it again" : "Add this ZIP’s deleted works again";
      this.#refuse(name, cause, state === "deleted" && { label, run });
    }
  }

  #refuse(name, cause, action) {
    this.#tally.refused++;
    this.#report.name(`${name} was not added: ${cause}`, action);
  }

  /** Only the workers know whether a file is a whole picture, or a copy of another. */
  async #follow() {
    while (this.#unsent || this.#unchecked.size) {
      await pause(0.5);
      let checked;
      do checked = await this.#checkSome().catch(() => 0);
      while (checked === IDS_A_REQUEST);
      this.#say();
      if (!document.querySelector(".pending")) await refresh();
    }
  }

  async #checkSome() {
    const ids = [...this.#unchecked.keys()].slice(0, IDS_A_REQUEST);
    if (!ids.length) return 0;
    const query = new URLSearchParams([["limit", IDS_A_REQUEST], ["sort", "oldest"], ...ids.map((id) => ["ids", id])]);
    const { items } = await call("GET", `/api/evaluations?${query}`);
    const opened = items.filter((work) => work.aansps || work.status !== "pending");
    for (const work of opened) this.#check(work, this.#unchecked.get(work.id).name);
    // A work that never shows was deleted meanwhile.
    const absent = ids.filter((id) => !items.some((work) => work.id === id));
    const gone = absent.filter((id) => Date.now() - this.#unchecked.get(id).since > NEVER_SHOWN_MS);
    for (const id of [...opened.map((work) => work.id), ...gone]) this.#unchecked.delete(id);
    return opened.length + gone.length;
  }

  #check(work, name) {
    const first = this.#firstWith.get(work.digest);
    const copied = work.flags.find((flag) => flag.kind === "duplicate");
    if (work.status === "failed") {
      this.#tally.added--;
      this.#tally.refused++;
      this.#report.name(`${name} could not be evaluated: ${work.errors[0].cause}`);
    } else if (first || copied) {
      this.#report.name(`${name} was added, but is ${first ? `the same file as ${first}` : copied.detail}`);
    }
    if (!first) this.#firstWith.set(work.digest, name);
  }

  #say() {
    const { added, repeat, refused, hidden } = this.#tally;
    const checking = this.#unchecked.size;
    const parts = [`Added ${counted(added - checking, "picture")}.`];
    if (this.#outage && this.#unsent) {
      parts.unshift(`${this.#outage} Keep this page open: ${counted(this.#unsent, "file")} will be sent when it is back.`);
    } else if (this.#unsent) parts.unshift(`Sending ${counted(this.#unsent, "file")}…`);
    if (checking) parts.push(`${counted(checking, "more file")} sent, and waiting to be opened.`);
    if (repeat) parts.push(`${counted(repeat, "repeat")}.`);
    if (refused) parts.push(`${counted(refused, "file")} could not be used.`);
    if (hidden) parts.push(`${counted(hidden, "hidden or system file")} left out.`);
    this.#report.say(parts.join(" "));
  }
}
