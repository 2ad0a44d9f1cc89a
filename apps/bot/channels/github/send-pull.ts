import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { EffectContent, Sent } from "../../../../core/effects/effect.ts";
import { isKind } from "./errors.ts";
import { mark, markerOf } from "./marker.ts";
import { item } from "./payloads.ts";
import { findMarked, type Sending } from "./posts.ts";
import { renderOne } from "./render.ts";

const sentAs = (pull: z.infer<typeof item>): Sent => ({ id: `pulls/${pull.number}`, url: pull.html_url });

export function pullWrite(sending: Sending, { title, text, head, base }: EffectContent & { kind: "pull" }): Write {
  const { client, effect, thread } = sending;
  const fields = { title, head, base, body: mark(markerOf(effect.id, 0), renderOne(text)) };
  return {
    recovery: "look_up",
    async send(signal) {
      const open = (draft: boolean) =>
        client.write("POST", "/pulls", { parameters: { ...fields, draft }, schema: item, signal });
      // Some plans have no drafts in private repositories.
      const lacksDrafts = (error: unknown) => isKind(error, "invalid") && /draft/i.test(error.message);
      return sentAs(
        await open(true).catch((error: unknown) => (lacksDrafts(error) ? open(false) : Promise.reject(error))),
      );
    },
    async find() {
      const owner = thread.place.name.split("/")[0];
      const pulls = await client.list("/pulls", item.array(), { state: "all", head: `${owner}:${head}` });
      const found = await findMarked(sending, pulls, 0);
      return found && sentAs(found);
    },
    // GitHub allows one open pull request for a branch, so there is never a second.
    retract: async () => {},
  };
}

/** GitHub merges only if the head is still `sha`. */
export function mergeWrite({ client, thread }: Sending, { sha, method }: EffectContent & { kind: "merge" }): Write {
  const sent = { id: `pulls/${thread.number}`, url: thread.url ?? undefined };
  return {
    recovery: "look_up",
    async send(signal) {
      const parameters = { sha, merge_method: method };
      await client.write("PUT", `/${sent.id}/merge`, {
        parameters,
        schema: z.object({ merged: z.literal(true) }),
        signal,
      });
      return sent;
    },
    find: async () => ((await client.get(`/${sent.id}`, item)).merged_at ? sent : undefined),
    retract: async () => {},
  };
}
