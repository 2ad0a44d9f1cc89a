import { z } from "zod";
import { pin, UNANSWERED, type Unanswered } from "../../core/journals/pins.ts";
import { oneLine } from "../../core/text.ts";
import type { Tool } from "../agent/tool.ts";
import { END, type RouterContext, type RouterTool, routerTool } from "../feature/router-tool.ts";
import { judgeOffer } from "../gate/weigh.ts";
import { startSessionTool } from "./start-tools.ts";
import { feedSessionTool, readSessionTool, reportHereTool, stopSessionTool } from "./steer-tools.ts";

export const routerTools: RouterTool[] = [
  startSessionTool,
  readSessionTool,
  feedSessionTool,
  reportHereTool,
  stopSessionTool,
  routerTool({
    name: "stay_silent",
    description: "Ends your turn with no reply.",
    args: z.object({ reason: z.string().optional().describe("In a few words.") }),
    run({ reason = "" }, { journal }) {
      const why = `I chose to stay silent${reason.trim() ? `: “${oneLine(reason, 200)}”` : "."}`;
      journal.add(pin(UNANSWERED, { why } satisfies Unanswered));
      return { text: "Nothing was said.", next: END };
    },
  }),
];

/** The Router cannot wait for an Approval, but still hands work out where everything needs one: the Session will ask. */
export async function routerToolsFor(context: RouterContext): Promise<Tool<RouterContext>[]> {
  const { services, thread, person, authority } = context;
  const rights = !person ? "unasked" : authority.trust === "stranger" ? "strangers" : "writers";
  const actor = person?.names ?? [];
  function isAllowed(name: string): boolean {
    const verdict = judgeOffer(services, thread.place, { tool: name, radius: "reply", role: "router", rights, actor });
    return name === "stay_silent" || verdict.do === "allow" || (verdict.do === "approve" && name.endsWith("_session"));
  }
  const all = services.features.flatMap((feature) => feature.routerTools ?? []);
  const isUsable = await Promise.all(all.map(async (each) => each.isUsable?.(context) ?? true));
  return all
    .filter((each, index) => isUsable[index] && isAllowed(each.name))
    .map((each) => ({ ...each, args: each.argsIn?.(context) ?? each.args }));
}
