import { startHeddle } from "../support/heddle.ts";
import { startSlack } from "../support/slack/index.ts";

export const isMuse = (call) => call.tools.includes("record");

/** Heddle on GitHub and Slack. */
export async function setUp(policy = {}) {
  const slack = await startSlack();
  const heddle = await startHeddle(slack.env);
  slack.target = `${heddle.url}/slack/events`;
  const { db, services, model } = heddle;
  await heddle.setPolicy(policy);

  async function settled() {
    await slack.delivered();
    await heddle.idle();
  }

  /** The model calls that an act leads to. */
  async function during(act) {
    const before = model.calls.length;
    await act();
    await settled();
    return model.calls.slice(before);
  }

  /** Has the Router make this call, and returns what it is told. */
  async function calling(call, act) {
    model.script = ({ called }) => (called.length === 0 ? call : "Done.");
    return (await during(act)).at(-1)?.last;
  }

  /** As if every conversation had rested long enough, and every wait for a retry were over. */
  async function letRest() {
    await settled();
    return during(async () => {
      await db.$executeRaw`UPDATE "Undigested" SET at = at - interval '1 hour', "retryAt" = "retryAt" - interval '2 days'`;
      const places = await db.place.findMany();
      await services.store.transaction(async ({ wake }) => places.forEach(({ id }) => wake("muse", id)));
    });
  }

  const memories = () => db.memory.findMany({ where: { supersededBy: null }, orderBy: { text: "asc" } });
  const texts = async () => (await memories()).map(({ text }) => text);
  return { ...heddle, slack, settled, during, calling, letRest, memories, texts };
}
