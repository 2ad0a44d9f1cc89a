import { setTimeout as sleep } from "node:timers/promises";
import type { Db } from "../../core/database/client.ts";
import { createPass } from "../../core/people/passes.ts";
import { type FakeDiscord, HEDDLE } from "../../test/support/discord/index.ts";
import { percentile } from "../measure.ts";
import { type Figures, inTime } from "./figures.ts";
import { ANSWER, type Ask, FIRST_WORD, type World } from "./world.ts";

const [WARM_UPS, TIMED] = [1, 11];

/** Heddle begins a draft in a Slack workspace no more often than every 4 s, and a round has two. */
const ROUND_MS = 8000;

/** The time from the model's first token to the first word that a reader could see, wherever drafts show. */
export async function timeFirstWords(world: World, discord: FakeDiscord, db: Db): Promise<Figures> {
  const { asks, model, reader, target, env } = world;
  const bearer = { authorization: `Bearer ${env.HEDDLE_API_TOKEN}`, "content-type": "application/json" };
  const cookie = { cookie: `heddle.pass=${await createPass(db, "browser", "github:ada")}` };

  /** Each resolves with the time at which the first word showed, once the answer is over. */
  async function inChat(ask: Ask): Promise<number> {
    let shownAt = 0;
    reader.onFirstWord = () => void (shownAt ||= performance.now());
    await ask.send();
    await ask.answered;
    return shownAt;
  }

  async function onDiscord(chat: ReturnType<FakeDiscord["dm"]>): Promise<number> {
    const earlier = chat.answers.length;
    async function shown(words: string): Promise<number> {
      while (!String(chat.answers[earlier]).includes(words)) await sleep(2);
      return performance.now();
    }
    chat.say(`${HEDDLE} which version is this?`);
    const shownAt = await shown(FIRST_WORD);
    await shown(ANSWER);
    return shownAt;
  }

  async function inStream(pathOf: (threadId: string) => string, headers: Record<string, string>): Promise<number> {
    const say = (body: object) =>
      fetch(`${target}/api/v1/messages`, { method: "POST", headers: bearer, body: JSON.stringify(body) });
    const { threadId } = (await (await say({ text: "A topic.", silent: true })).json()) as { threadId: string };
    const { body, status } = await fetch(target + pathOf(threadId), { headers });
    // A body that nobody reads yet is cancelled when its response is collected.
    const texts = body.pipeThrough(new TextDecoderStream());
    // The question comes at any point between two of the stream's looks.
    await sleep(Math.random() * 400);
    await say({ text: "which version is this?", threadId });
    let shownAt = 0;
    for await (const text of texts) {
      if (text.includes(FIRST_WORD)) shownAt ||= performance.now();
      if (shownAt && /event: reply|data: \[\]/.test(text)) return shownAt;
    }
    throw new Error(`${pathOf(threadId)} ended with no answer, and the status ${status}`);
  }

  const readers = {
    "a Slack thread": () => inChat(asks.slack()),
    "a Telegram group": () => inChat(asks.telegram()),
    "a Discord thread": () => onDiscord(discord.channel().thread("A question")),
    "the API's stream": () => inStream((id) => `/api/v1/threads/${id}/stream`, bearer),
    "a Slack DM": () => inChat(asks.slack(true)),
    "a Telegram DM": () => inChat(asks.telegram(true)),
    "the console's stream": () => inStream((id) => `/live/${id}`, cookie),
  };
  const waits = Object.fromEntries(Object.keys(readers).map((name) => [name, []]));
  model.isSlow = true;
  for (let round = 0; round < WARM_UPS + TIMED; round++) {
    const rested = sleep(ROUND_MS);
    for (const [name, read] of Object.entries(readers)) waits[name].push((await inTime(read())) - model.firstTokenAt);
    await rested;
  }
  model.isSlow = false;
  return Object.fromEntries(
    Object.entries(waits).flatMap(([name, each]) => [
      [`First word in ${name}, ms`, percentile(each.slice(WARM_UPS), 0.5)],
      [`First word in ${name}, slowest, ms`, Math.max(...each.slice(WARM_UPS))],
    ]),
  );
}
