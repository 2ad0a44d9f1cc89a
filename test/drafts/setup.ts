import { startEverywhere } from "../support/chats.ts";
import { eventually } from "../support/heddle.ts";
import { takePen } from "../support/model.ts";
import { HEDDLE } from "../support/slack/index.ts";

/** Heddle in a Slack channel, with a model whose calls the test answers with `pens`, in turn. */
export async function startWriting(policy = {}, settings = {}) {
  const heddle = await startEverywhere(policy, settings);
  const pens = Array.from({ length: 4 }, takePen);
  const unused = [...pens];
  heddle.model.script = () => unused.shift().answer;
  const channel = heddle.slack.channel();
  const ask = () => channel.say(`${HEDDLE} why?`);

  /** Heddle has had the answer to each write of a draft. */
  const landed = () => eventually(() => heddle.db.draft.count({ where: { busyUntil: { not: null } } })).toBe(0);

  /** Asks, and resolves once the first words show. */
  async function begin() {
    const asked = await ask();
    pens[0].write("It is because ");
    await eventually(() => channel.answers).toEqual(["It is because"]);
    await landed();
    return asked;
  }

  async function settled() {
    await eventually(() => heddle.db.draft.count()).toBe(0);
    await heddle.settled();
  }

  const writes = () =>
    heddle.slack.requests.flatMap(({ method }) => (method.startsWith("chat.") ? method.slice(5) : []));
  return { ...heddle, pens, channel, ask, begin, landed, settled, writes };
}
