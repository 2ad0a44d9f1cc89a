import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { percentile, times } from "../measure.ts";
import type { Bot } from "./bot.ts";
import type { Ask, World } from "./world.ts";

const SENDERS = 32;
const [WEBHOOKS, BUSY_THREADS, BURST] = [10_000, 50, 500];
const [WARM_UPS, TIMED] = [5, 31];
const PATIENCE_MS = 180_000;

export type Figures = Record<string, number>;

export const inTime = <Value>(work: Promise<Value>) =>
  Promise.race([
    work,
    sleep(PATIENCE_MS, undefined, { ref: false }).then(() => Promise.reject(new Error("No answer came"))),
  ]);

const sendAll = (all: { send: () => Promise<unknown> }[]) =>
  new PQueue({ concurrency: SENDERS }).addAll(all.map(({ send }) => send));

export async function timeReply(ask: Ask): Promise<number> {
  const began = performance.now();
  await ask.send();
  return (await inTime(ask.answered)) - began;
}

/** `drained` resolves once the bot has nothing left to do, so that what it puts off is counted too. */
export async function measure(world: World, bot: Bot, drained: () => Promise<unknown>): Promise<Figures> {
  const figures: Figures = { "Warm start, s": await bot.start() };
  await sleep(3000);
  figures["Idle memory, MB"] = bot.megabytes();

  for (const [channel, ask] of Object.entries(world.asks)) {
    const waits = [];
    while (waits.length < WARM_UPS + TIMED) waits.push(await sleep(50).then(() => timeReply(ask())));
    figures[`Reply on ${channel}, ms`] = percentile(waits.slice(WARM_UPS), 0.5);
  }
  figures["Prompt, characters"] = world.model.promptLength;

  async function rate(what: string, count: number, work: () => Promise<unknown>) {
    await drained();
    const [began, cpuMs] = [performance.now(), bot.cpuMs()];
    await inTime(work());
    figures[`${what} a second`] = (1000 * count) / (performance.now() - began);
    await drained();
    figures[`${what} a second, to the end of all work`] = (1000 * count) / (performance.now() - began);
    figures[`${what}: CPU for each, ms`] = (bot.cpuMs() - cpuMs) / count;
  }

  const threads = times(BUSY_THREADS, world.issue);
  const chatter = times(WEBHOOKS, (n) => world.comment(threads[n % BUSY_THREADS], `It failed in build ${n} too.`));
  await rate("Webhooks", WEBHOOKS, () => sendAll(chatter));
  const burst = times(BURST, world.asks.github);
  await rate("Replies", BURST, () => Promise.all([sendAll(burst), ...burst.map(({ answered }) => answered)]));
  figures["Memory after load, MB"] = bot.megabytes();
  return figures;
}

/** The seconds from killing the server in mid-call to the answer. */
export async function timeResuming(world: World, bot: Bot): Promise<number> {
  let killedAt = 0;
  world.model.onCall = async () => {
    if (killedAt) return;
    killedAt = performance.now();
    bot.killServer();
  };
  const ask = world.asks.github();
  await ask.send();
  return ((await inTime(ask.answered)) - killedAt) / 1000;
}
