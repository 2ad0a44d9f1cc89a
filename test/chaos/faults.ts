import { CHANNELS, ENTRIES, entryOf } from "./channels/index.ts";
import type { Machine } from "./fleet.ts";
import type { Call, Interference, Moment, Network, Service } from "./network.ts";
import type { Request } from "./plan.ts";
import type { Backend, Commit, Stores } from "./stores.ts";

/** `ready` is to be called once the fault lies in wait. `signal` aborts when it has waited too long. */
type Stage = { machines: Machine[]; network: Network; stores: Stores; ready(): void; signal: AbortSignal };

export type Fault = {
  kind: string;
  at: string;
  /** What a request must be to pass the boundary. */
  needs?: Partial<Request>;
  backend?: Backend;
  /** Resolves only if it has struck. */
  strike(stage: Stage): Promise<unknown>;
};

type Target = { name: string; service: Service; carries?: Call["carries"]; needs?: Partial<Request> };

const OUTAGE_MS = 15_000;

const MODEL: Target = { name: "a model call", service: "model" };
const ISSUE: Target = { name: "a tool's issue", service: "github", carries: "issue", needs: { isTask: true } };
const ANSWERS = CHANNELS.map(
  (channel): Target => ({ name: `an answer on ${channel}`, service: channel, carries: "answer", needs: { channel } }),
);
const BEGINNINGS = ENTRIES.filter(({ drafts }) => drafts).map(
  ({ name: channel }): Target => ({
    name: `a draft on ${channel}`,
    service: channel,
    carries: "draft",
    needs: { channel, isSlow: true },
  }),
);
const FIRST_WORDS = BEGINNINGS.filter(({ service }) => entryOf(service).drafts.beginsEmpty).map(
  (target): Target => ({ ...target, name: `a draft's words on ${target.service}`, carries: "edit" }),
);
const DRAFTS = [...BEGINNINGS, ...FIRST_WORDS];
const TARGETS = [MODEL, ISSUE, ...ANSWERS, ...DRAFTS];

/** Catches the next such call. `act` may leave something under way as `back`, which the fault then waits for. */
function onCall(
  kind: string,
  { name, service, carries, needs }: Target,
  moment: Moment,
  act: (call: Call, stage: Stage) => Promise<{ gets?: Interference; back?: Promise<unknown> }>,
): Fault {
  const strike = (stage: Stage) =>
    new Promise((resolve, reject) => {
      const { network, signal } = stage;
      const giveUp = () => network.taps.delete(tap) && reject(signal.reason);
      async function tap(now: Moment, call: Call) {
        if (now !== moment || call.service !== service || call.carries !== carries || !call.machine.isUp) return;
        network.taps.delete(tap);
        const acting = act(call, stage);
        resolve(acting.then(({ back }) => back));
        return (await acting).gets;
      }
      signal.addEventListener("abort", giveUp);
      network.taps.add(tap);
      stage.ready();
    });
  return { kind, at: `${name} ${moment}`, needs, strike };
}

function onCommit(kind: string, commit: Commit, when: "before" | "after", act: (machine: Machine) => void): Fault {
  return {
    kind,
    at: `${when} the commit of ${commit}`,
    needs: /tool|Session/.test(commit) ? { isTask: true } : undefined,
    strike: (stage) =>
      stage.stores.gate(commit, stage, async (machine, undo) => {
        act(machine);
        if (when === "before") await undo();
      }),
  };
}

const BAD_GATEWAY = { status: 502, headers: { "content-type": "text/html" }, body: "<h1>502 Bad Gateway</h1>" };

const tooMany = (service: Service) => ({
  status: 429,
  headers: { "retry-after": "2" },
  body: JSON.stringify(entryOf(service)?.tooMany ?? { message: "Too many requests" }),
});

const killAtCommit = (commit: Commit, when: "before" | "after") =>
  onCommit("SIGKILL", commit, when, (machine) => machine.kill());

const killAtCall = (target: Target, moment: Moment) =>
  onCall("SIGKILL", target, moment, async ({ machine }) => {
    machine.kill();
    return { gets: "hang up" };
  });

const pauseAtCall = (target: Target) =>
  onCall("SIGSTOP", target, "is done", async ({ machine }) => {
    machine.pause();
    return {};
  });

/** Every call to the service fails, reads too, for longer than a send's deadline. */
const outage = (target: Target) =>
  onCall("Outage", target, "arrives", async ({ service }, { network }) => {
    const tap = (moment, call) => (moment === "arrives" && call.service === service ? BAD_GATEWAY : undefined);
    network.taps.add(tap);
    setTimeout(() => network.taps.delete(tap), service === "model" ? OUTAGE_MS / 3 : OUTAGE_MS).unref();
    return { gets: BAD_GATEWAY };
  });

const onRedis = (kind: string, act: Parameters<typeof onCall>[3]): Fault => ({
  ...onCall(kind, MODEL, "is done", act),
  backend: "redis",
});

export const FAULTS: Fault[] = [
  killAtCommit("a request", "before"),
  killAtCommit("a request", "after"),
  killAtCommit("an admission", "after"),
  killAtCall(MODEL, "arrives"),
  killAtCommit("a model's answer", "before"),
  killAtCommit("a model's answer", "after"),
  killAtCommit("a new Session", "after"),
  killAtCommit("a tool's write", "before"),
  killAtCommit("a tool's write", "after"),
  killAtCall(ISSUE, "is done"),
  killAtCommit("a tool's outcome", "after"),
  ...DRAFTS.map((target) => killAtCall(target, "is done")),
  ...BEGINNINGS.map(({ service, needs }) => ({
    ...killAtCommit(`a draft's message on ${service}` as Commit, "after"),
    needs,
  })),
  killAtCommit("the start of a send", "after"),
  ...ANSWERS.map((target) => killAtCall(target, "is done")),
  killAtCommit("the end of a send", "before"),

  pauseAtCall(MODEL),
  onCommit("SIGSTOP", "the start of a send", "after", (machine) => machine.pause()),
  ...[...ANSWERS, ...DRAFTS].map(pauseAtCall),

  ...ANSWERS.map((target) =>
    onCall("PostgreSQL restarted", target, "is done", (_, { stores }) => stores.stopPostgres("restarted")),
  ),
  ...[MODEL, ISSUE, ...DRAFTS].map((target) =>
    onCall("PostgreSQL killed", target, "is done", (_, { stores }) => stores.stopPostgres("killed")),
  ),
  onRedis("Redis emptied", (_, { stores }) => stores.emptyRedis().then(() => ({}))),
  onRedis("Redis killed", (_, { stores }) => stores.killRedis()),

  ...TARGETS.map((target) => onCall("Lost reply", target, "is done", async () => ({ gets: "hang up" }))),
  ...TARGETS.map((target) => onCall("429", target, "arrives", async ({ service }) => ({ gets: tooMany(service) }))),
  ...TARGETS.map((target) => onCall("502", target, "is done", async () => ({ gets: BAD_GATEWAY }))),
  ...[MODEL, ...ANSWERS].map(outage),
];

export const nameOf = ({ kind, at }: Fault) => `${kind}: ${at}`;
