import { FakeDiscord, HEDDLE } from "../../support/discord/index.ts";
import { userOf } from "../../support/discord/payloads.ts";
import { type Entry, isDraft, many, overHttp, PEOPLE, PLACES } from "./entry.ts";

/** Both are far shorter than on Discord, so that the run needs the catching up and the reading back. */
const SESSION_LOST_EVERY_MS = 20_000;
const NONCES_LAST_MS = 5000;

export const discord: Entry = {
  name: "discord",
  title: "Discord",
  drafts: { idLike: "1%/1%" },
  tooMany: { message: "You are being rate limited.", retry_after: 2, global: false },
  route: overHttp("discord", "DISCORD_API_URL"),
  cargoOf: (url, body) => (isDraft(body) && url.endsWith("/messages") ? "draft" : undefined),
  async start() {
    const fake = new FakeDiscord();
    await fake.up();
    const people = PEOPLE.map((name, index) => userOf(String(4000 + index), name));
    const role = fake.guild.role("Team", ...people);
    const rooms = many(PLACES, (index) => fake.channel({ name: `room-${index}`, viewers: [role, fake.guild.botRole] }));
    const threads = new Map();
    const timers = [
      setInterval(() => fake.gateway.forget(), SESSION_LOST_EVERY_MS),
      setInterval(() => fake.nonces.clear(), NONCES_LAST_MS),
    ];
    return {
      fake,
      env: { DISCORD_TRUSTED_ROLES: role.id },
      async ask({ id, words, by: name, note }) {
        const by = people[PEOPLE.indexOf(name)];
        const thread = rooms[id % PLACES].thread("A thread", { by });
        threads.set(id, thread);
        note(thread, () => ({ shown: thread.answers, removed: thread.removed.map(({ content }) => content) }));
        thread.say(`${HEDDLE} ${words}`, { by });
      },
      // Heddle reacts to each request that it has taken.
      waiting: () =>
        [...threads.values()].filter(({ reactions, posted }) => reactions.length + posted.length === 0).length,
      answer(id, text) {
        const message = threads.get(id).say(text, { by: fake.bot });
        return () => threads.get(id).remove(message);
      },
      close() {
        for (const timer of timers) clearInterval(timer);
        return fake.down();
      },
    };
  },
};
