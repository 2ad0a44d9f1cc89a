import { beforeAll, expect, test } from "vitest";
import { ensureBuild } from "../../scripts/outputs.js";
import { needs } from "../support/programs.ts";
import { CHANNELS } from "./channels/index.ts";
import { FAULTS, nameOf } from "./faults.ts";
import { breachesOf } from "./judge.ts";
import { runChaos } from "./run.ts";

beforeAll(ensureBuild);

/** Between them, every kind of fault. `npm run bench:chaos` deals each kind at every boundary. */
const HANDS = {
  postgres: [
    "SIGSTOP: after the commit of the start of a send",
    "SIGKILL: before the commit of a request",
    "SIGKILL: after the commit of a model's answer",
    "SIGKILL: an answer on github is done",
    "SIGKILL: a tool's issue is done",
    "SIGKILL: an answer on email is done",
    "SIGKILL: a draft on slack is done",
    "PostgreSQL restarted: an answer on telegram is done",
    "Lost reply: an answer on slack is done",
    "Lost reply: a model call is done",
    "429: an answer on github arrives",
    "429: an answer on telegram arrives",
    "502: a tool's issue is done",
    "Outage: a model call arrives",
    "SIGKILL: a draft on discord is done",
    "Lost reply: an answer on discord is done",
  ],
  redis: [
    "SIGSTOP: a model call is done",
    "SIGKILL: after the commit of a request",
    "SIGKILL: a model call arrives",
    "SIGKILL: after the commit of a tool's write",
    "SIGKILL: an answer on slack is done",
    "SIGKILL: after the commit of a draft's message on telegram",
    "PostgreSQL killed: a model call is done",
    "Redis emptied: a model call is done",
    "429: an answer on email arrives",
    "Redis killed: a model call is done",
    "Lost reply: an answer on github is done",
    "429: an answer on slack arrives",
    "429: a model call arrives",
    "502: an answer on telegram is done",
    "SIGKILL: an answer on discord is done",
    "429: an answer on discord arrives",
  ],
};

for (const [backend, hand] of Object.entries(HANDS)) {
  test(`three processes, queues on ${backend}: nothing is lost or repeated`, { timeout: 600_000 }, async ({
    signal,
  }) => {
    if (backend === "redis") needs("redis-server");
    const kinds = FAULTS.filter((fault) => hand.includes(nameOf(fault)));
    const plan = { seed: 1, requests: 36, faults: hand.length, kinds };
    const { verdict, struck, troubles } = await runChaos({ ...plan, backend, adminRedelivers: true, signal });
    expect([...troubles, ...breachesOf(verdict)]).toEqual([]);
    expect(struck.map(nameOf).sort()).toEqual(hand.toSorted());
    expect(CHANNELS.reduce((sum, name) => sum + verdict[name].asked, 0)).toBe(plan.requests);
  });
}
