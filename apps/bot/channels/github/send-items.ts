import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { EffectContent, Sent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { ignoring } from "./errors.ts";
import { mark, markerOf } from "./marker.ts";
import { item, user } from "./payloads.ts";
import { commentWrite, findMarked, remove, type Sending, sinceMade } from "./posts.ts";
import { renderParts } from "./render.ts";

type Content<Kind> = Extract<EffectContent, { kind: Kind }>;

const MAX_TITLE_LENGTH = 256;

const numbered = z.object({ id: z.union([z.number(), z.bigint()]) });
const assigned = z.object({ assignees: user.array().nullish() });

const sentAs = (issue: z.infer<typeof item>): Sent => ({ id: `issues/${issue.number}`, url: issue.html_url });

/** A body that is too long continues in comments on the new issue. */
export function issueWrites(sending: Sending, content: Content<"issue">): Write[] {
  const { client, effect, thread } = sending;
  const [text, ...rest] = renderParts(content.text);
  const title = Array.from(content.title).slice(0, MAX_TITLE_LENGTH).join("");
  const parameters = { title, body: mark(markerOf(effect.id, 0), text), labels: content.labels };

  async function findIssue() {
    return findMarked(sending, await client.list("/issues", item.array(), { state: "all", ...sinceMade(effect) }), 0);
  }
  async function continuation(part: number, text: string) {
    const issue = await findIssue();
    if (!issue) throw new OutsideError("unreachable", "GitHub does not list the new issue yet");
    return commentWrite({ ...sending, thread: { ...thread, kind: "issue", number: issue.number } }, part, text);
  }

  const opening: Write = {
    recovery: "look_up",
    send: async (signal) => sentAs(await client.write("POST", "/issues", { parameters, schema: item, signal })),
    find: () => findIssue().then((found) => found && sentAs(found)),
    // An App cannot delete an issue.
    async retract(sent) {
      const withdrawn = { body: "_Withdrawn as a duplicate._", state: "closed", state_reason: "not_planned" };
      await client.write("PATCH", `/${sent.id}`, { parameters: withdrawn, schema: item });
    },
  };
  const comments = rest.map(
    (text, index): Write => ({
      recovery: "look_up",
      send: async (signal) => (await continuation(1 + index, text)).send(signal),
      find: async () => (await continuation(1 + index, text)).find(),
      retract: (sent) => remove(client, sent.id),
    }),
  );
  return [opening, ...comments];
}

/** Changes the Thread's own issue or pull request, which is harmless to do twice. */
export function change({ thread }: Sending, make: (path: string, signal: AbortSignal) => Promise<unknown>): Write {
  const id = `issues/${thread.number}`;
  return {
    recovery: "repeat",
    async send(signal) {
      await make(`/${id}`, signal);
      return { id, url: thread.url ?? undefined };
    },
  };
}

export function labelWrite(sending: Sending, { add, remove }: Content<"label">): Write {
  const { client } = sending;
  return change(sending, async (path, signal) => {
    const call = { schema: z.unknown(), signal };
    // In a URL these would name the list, or the issue.
    if (remove.some((name) => /^\.{0,2}$/.test(name))) throw new OutsideError("invalid", "That is no label's name");
    if (add.length > 0) await client.write("POST", `${path}/labels`, { ...call, parameters: { labels: add } });
    for (const name of remove) {
      await client
        .write("DELETE", `${path}/labels/{name}`, { ...call, parameters: { name } })
        .catch(ignoring("not_found"));
    }
  });
}

export function assignWrite(sending: Sending, { add, remove }: Content<"assign">): Write {
  return change(sending, async (path, signal) => {
    const send = (method: string, assignees: string[]) =>
      sending.client.write(method, `${path}/assignees`, { parameters: { assignees }, schema: assigned, signal });
    if (remove.length > 0) await send("DELETE", remove);
    if (add.length === 0) return;
    // GitHub leaves out whom it cannot assign, and reports success.
    const taken = (await send("POST", add)).assignees?.map(({ login }) => login.toLowerCase()) ?? [];
    const dropped = add.filter((login) => !taken.includes(login.toLowerCase()));
    if (dropped.length === 0) return;
    const reason = "an assignee needs access to the repository, and there can be at most ten";
    throw new OutsideError("invalid", `GitHub did not assign ${dropped.join(", ")}: ${reason}`);
  });
}

export function stateWrite(sending: Sending, { state, reason, original }: Content<"state">): Write {
  const { client } = sending;
  const takesReason = state === "closed" && sending.thread.kind === "issue";
  return change(sending, async (path, signal) => {
    const first = takesReason && original ? await client.get(`/issues/${original}`, numbered) : undefined;
    const parameters = { state, state_reason: takesReason ? reason : undefined, duplicate_issue_id: first?.id };
    await client.write("PATCH", path, { parameters, schema: item, signal });
  });
}

export const lockWrite = (sending: Sending, { isLocked }: Content<"lock">): Write =>
  change(sending, async (path, signal) => {
    const { client } = sending;
    if ((await client.get(path, z.object({ locked: z.boolean() }))).locked !== isLocked)
      await client.write(isLocked ? "PUT" : "DELETE", `${path}/lock`, { schema: z.unknown(), signal });
  });
