import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { EffectContent } from "../../../../core/effects/effect.ts";
import type { Sending } from "./posts.ts";

const named = z.object({ name: z.string().optional(), title: z.string().optional() });

/** Makes a label or a milestone, unless an earlier try has. */
export function choiceWrite({ client }: Sending, content: EffectContent & { kind: `new_${string}` }): Write {
  const { name, text: description } = content;
  const [id, fields] =
    content.kind === "new_label"
      ? ["labels", { name, color: content.colour }]
      : // At noon, which is the same date nearly everywhere.
        ["milestones", { title: name, due_on: content.due && `${content.due}T12:00:00Z` }];
  return {
    recovery: "repeat",
    async send(signal) {
      const all = await client.list(`/${id}`, named.array());
      if (!all.some((each) => (each.name ?? each.title)?.toLowerCase() === name.toLowerCase()))
        await client.write("POST", `/${id}`, { parameters: { ...fields, description }, schema: z.unknown(), signal });
      return { id };
    },
  };
}
