import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE_MS } from "../../core/time.ts";
import { percentile, times } from "../measure.ts";
import type { Bot } from "./bot.ts";
import { timeReply } from "./figures.ts";
import type { World } from "./world.ts";

const ASK_EVERY_MS = 250;
const CHATTER_PER_ASK = 5;

/** Four questions and twenty other comments a second, whatever the bot keeps up with. Prints a line a minute. */
export async function soak(world: World, bot: Bot, minutes: number): Promise<void> {
  const asks = Object.values(world.asks);
  const threads = times(50, world.issue);
  for (let minute = 1; minute <= minutes; minute++) {
    const waits = await Promise.all(
      times(MINUTE_MS / ASK_EVERY_MS, async (n) => {
        await sleep(n * ASK_EVERY_MS);
        const ms = await timeReply(asks[n % asks.length]());
        await Promise.all(
          times(CHATTER_PER_ASK, (k) => world.comment(threads[(n + k) % 50], `Build ${n} failed.`).send()),
        );
        return Math.round(ms);
      }),
    );
    const [median, slow] = [percentile(waits, 0.5), percentile(waits, 0.99)];
    console.log(`Minute ${minute}: replies in ${median} ms (p99 ${slow}); ${Math.round(bot.megabytes())} MB`);
  }
}
