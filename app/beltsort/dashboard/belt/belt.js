// Follows one plan of one job: fetches its belt once, then makes the arm's moves on that copy.

import { breathe } from "../parts/dom.js";
import { Problem, jobPath, request } from "../service/api.js";
import { readRows } from "../service/csv.js";
import { BULK } from "../service/lanes.js";
import { levelsOf } from "./levels.js";

// A fetch and a move both take time in step with the belt's length. This is about their ratio.
const MOVES_A_FETCH = 20000;

export function reversed(order, [a, b]) {
  const after = order.slice();
  after.subarray(a - 1, b).reverse();
  return after;
}

export class Belt {
  #samples = null;
  #order = null;
  #done = 0;
  #moves = null;
  #removed = null;
  #ending = new AbortController();

  constructor(job) {
    this.id = job.id;
    this.revision = job.plan_revision;
  }

  follows(job) {
    return job.id === this.id && job.plan_revision === this.revision;
  }

  abandon() {
    this.#ending.abort();
  }

  // The belt at just this status. `order` holds indexes into the arrays of `samples`, and
  // `removed` lists the samples that were taken off earlier.
  async at(job) {
    const target = job.progress.moves_done;
    if (!this.#order || Math.abs(target - this.#done) > MOVES_A_FETCH) await this.#fetchBelt(job);
    if (target !== this.#done) {
      this.#moves ??= await this.#fetchMoves(job);
      await this.#stepTo(target);
    }
    this.#removed ??= await this.#fetchRemoved(job);
    return { samples: this.#samples, order: this.#order, removed: this.#removed };
  }

  // Samples leave a belt only when it is planned anew, or before the job that this one continues.
  async #fetchRemoved(job) {
    if (!job.plan_revision && !job.from_job) return [];
    return (await request(jobPath(this.id, "/belt"), { query: { limit: 1 } })).removed;
  }

  // The fetched belt may be ahead of the status. A move is its own inverse, so it steps back too.
  async #stepTo(target) {
    const order = this.#order.slice();
    for (let done = this.#done; done !== target;) {
      const index = done < target ? done++ : --done;
      order.subarray(this.#moves[2 * index] - 1, this.#moves[2 * index + 1]).reverse();
      if (index % 16 === 0) await breathe();
    }
    this.#order = order;
    this.#done = target;
  }

  async #fetchBelt(job) {
    const samples = { origins: [], ids: [], heights: [] };
    const headers = await this.#fetch("/belt", job.sample_count, ([, origin, id, height]) => {
      samples.origins.push(Number(origin));
      samples.ids.push(id);
      samples.heights.push(height);
    });
    if (!headers.has("Moves-Done")) throw new Problem("stale", "It came without Moves-Done.");
    this.#samples = { ...samples, levels: await levelsOf(samples.heights) };
    this.#order = new Int32Array(job.sample_count).map((_, index) => index);
    this.#done = Number(headers.get("Moves-Done"));
  }

  async #fetchMoves(job) {
    const moves = new Int32Array(2 * job.progress.moves_total);
    await this.#fetch("/moves", job.progress.moves_total, ([number, a, b]) => {
      moves[2 * number - 2] = a;
      moves[2 * number - 1] = b;
    });
    return moves;
  }

  async #fetch(route, expected, take) {
    let count = 0;
    async function read(response) {
      await readRows(response, (cells) => {
        count += 1;
        take(cells);
      });
      return response.headers;
    }
    const query = { format: "csv", escape: "none" };
    const options = { lane: BULK, seconds: 120, signal: this.#ending.signal, query, read };
    const headers = await request(jobPath(this.id, route), options);
    // Neither answer names its plan, so only a later status shows that it was still this one.
    if (!this.follows(await request(jobPath(this.id)))) {
      throw new Problem("stale", "The job was planned anew.");
    }
    if (count !== expected) throw new Problem("stale", "It came incomplete.");
    return headers;
  }
}
