import { z } from "zod";
import { pin } from "../../core/journals/pins.ts";
import { inertMarkdown } from "../../core/links/inert.ts";
import { writeMarkdown } from "../../core/markdown/write.ts";
import { personOf } from "../../core/people/accounts.ts";
import { oneLine } from "../../core/text.ts";
import { type Checklist, kindOf } from "../feature/kind.ts";
import { free, type SessionContext, tool } from "../feature/session-tool.ts";
import { judgeOffer } from "../gate/weigh.ts";

/** The name of the tool, and of the pin that it leaves. */
export const CHECKLIST = "show_progress";

const MAX_ITEM_LENGTH = 100;
/** Of those that are done, and again of those to come. */
const MAX_ITEMS = 6;

const items = z.array(z.string()).default([]);

export const checklistTool = tool({
  name: CHECKLIST,
  radius: "reply",
  whenExposed: free,
  needsAsker: true,
  isLent: mayShowWords,
  description:
    "Shows the asker a checklist until you report. For work of many steps only: call it beside your next tool call, each time you reach a new stage. A few plain words an item, with no tool names or ids.",
  args: z.object({
    done: items.describe('Such as "Reproduced the failure".'),
    now: z.string().trim().min(1).describe('Such as "Running the tests".'),
    next: items,
  }),
  run(checklist, { journal, session }) {
    journal.add(pin(CHECKLIST, checklist));
    return { text: "Noted. Go on with the work.", commit: async ({ wake }) => wake("progress", session.id) };
  },
});

/** Nobody is to be asked to approve a checklist, so where its words would need that there is none. */
async function mayShowWords({ services, session, thread, role }: SessionContext): Promise<boolean> {
  if (!session.requester || session.parentId || kindOf(services, session).status) return false;
  const { names: actor } = await personOf(services.store.db, session.requester);
  const offer = { tool: CHECKLIST, radius: "reply", role: role.name, rights: "writers", actor } as const;
  return judgeOffer(services, thread.place, offer).do === "allow";
}

/** An item is one line of plain words, with no markup, live link or mention. */
const plain = (item: string) =>
  inertMarkdown(
    writeMarkdown({ type: "text", value: oneLine(item, MAX_ITEM_LENGTH).replaceAll("@", "@\u200B") }),
    () => false,
  );

/** Not Markdown's task list, which few Channels draw, and whose boxes invite a tick on GitHub. */
export function showChecklist({ done, now, next }: Checklist): string {
  const shown = (some: string[]) => some.map(plain).filter(Boolean);
  return [
    ...shown(done.slice(-MAX_ITEMS)).map((item) => `✓ ${item}`),
    ...shown([now]).map((item) => `→ **${item}**`),
    ...shown(next.slice(0, MAX_ITEMS)).map((item) => `○ ${item}`),
  ].join("  \n");
}
