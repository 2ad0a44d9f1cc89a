import { shown } from "../../support/slack/blocks.ts";
import { FakeSlack, HEDDLE } from "../../support/slack/index.ts";
import { type Entry, insist, isDraft, many, overHttp, PEOPLE, PLACES } from "./entry.ts";

/** Slack tries again at once, after a minute and after five. The waits here are a tenth of that. */
const WAITS_MS = [0, 6000, 30_000];

export const slack: Entry = {
  name: "slack",
  title: "Slack",
  drafts: { idLike: "C%" },
  webhook: { path: "/slack/events", patienceMs: 3000 },
  route: overHttp("slack", "SLACK_API_URL"),
  cargoOf: (url, body) => (isDraft(body) && /(?:startStream|postMessage)$/.test(url) ? "draft" : undefined),
  async start() {
    const fake = new FakeSlack();
    await fake.up();
    for (const name of PEOPLE) fake.user(name);
    const rooms = many(PLACES, () => fake.channel({ members: ["heddle", ...PEOPLE] }));
    return {
      fake,
      async ask({ id, words, by, signal, note }) {
        const room = rooms[id % PLACES];
        const saying = room.say(`${HEDDLE} ${words}`, { by });
        const { ts } = room.messages.at(-1);
        const replies = (messages) => messages.filter(({ thread_ts }) => thread_ts === ts).map(shown);
        note(ts, () => ({ shown: replies(room.posted), removed: replies(room.removed) }));
        const { deliveries } = await saying;
        await Promise.all(deliveries.map((each) => insist(each, WAITS_MS, signal)));
      },
      answer(id, text) {
        const message = rooms[id].add({ bot_id: "B0HEDDLE", text, thread_ts: rooms[id].messages[0].ts });
        return () => rooms[id].remove(message);
      },
      close: () => fake.down(),
    };
  },
};
