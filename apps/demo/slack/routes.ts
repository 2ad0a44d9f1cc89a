import { Hono } from "hono";
import { z } from "zod";
import { CHANNEL, dmOf, HEDDLE, NAMES, type Slack, TEAM } from "./slack.ts";

const actions = z.object({ elements: z.object({ text: z.object({ text: z.string() }), value: z.string() }).array() });
const form = z.object({
  channel: z.string().default(""),
  user: z.string().default(""),
  users: z.string().default(""),
  text: z.string().default(""),
  blocks: z.string().default("[]"),
  metadata: z.string().default(""),
  ts: z.string().optional(),
  thread_ts: z.string().optional(),
});

type Form = z.infer<typeof form>;

const contentOf = ({ text, blocks, metadata }: Form) => ({
  text,
  isDraft: !metadata.includes('"eff_'),
  buttons: actions.safeParse((JSON.parse(blocks) as unknown[]).at(-1)).data?.elements,
});

/** As much of the Web API as it takes to talk. */
export function slackRoutes({ slack }: { slack: Slack }) {
  const methods: Record<string, (form: Form) => object> = {
    "auth.test": () => ({ team_id: TEAM, user: "heddle", user_id: HEDDLE, bot_id: "BHEDDLE", url: `${slack.url}/` }),
    "users.info": ({ user }) => ({ user: { id: user, team_id: TEAM, name: NAMES[user], is_bot: user === HEDDLE } }),
    "conversations.info": () => ({ channel: CHANNEL }),
    "conversations.members": () => ({ members: Object.keys(NAMES) }),
    "conversations.open": ({ users }) => ({ channel: { id: dmOf(users) } }),
    // Heddle has been here from the first message, so there is nothing earlier to tell it of.
    "conversations.history": () => ({ messages: [] }),
    "conversations.replies": () => ({ messages: [] }),
    "reactions.add": () => ({}),
    "chat.postMessage": (args) =>
      slack.add({ channel: args.channel, thread_ts: args.thread_ts, user: HEDDLE, ...contentOf(args) }),
    "chat.update": (args) => slack.change(args.ts, contentOf(args)),
    "chat.delete": ({ ts }) => slack.change(ts),
  };
  return new Hono().post("/slack/:method", async (c) => {
    const answer = methods[c.req.param("method")]?.(form.parse(await c.req.parseBody()));
    return c.json(answer ? { ok: true, ...answer } : { ok: false, error: "not_simulated" });
  });
}
