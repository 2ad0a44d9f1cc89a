import { z } from "zod";
import type { Tool } from "../agent/tool.ts";
import { foresee } from "../gate/foresee.ts";
import { routerMemoryTools } from "../memory/tools.ts";
import { END, type RouterContext, type RouterTool, tool } from "./context.ts";
import { reviewPullTool, startSessionTool } from "./start-tools.ts";
import { feedSessionTool, readSessionTool, reportHereTool, stopSessionTool } from "./steer-tools.ts";

export const routerTools: RouterTool[] = [
  startSessionTool,
  readSessionTool,
  feedSessionTool,
  reportHereTool,
  reviewPullTool,
  stopSessionTool,
  ...routerMemoryTools,
  tool({
    name: "stay_silent",
    description: "Ends your turn with no reply.",
    args: z.object({}),
    run: () => ({ text: "Nothing was said.", next: END }),
  }),
];

/** The Router cannot wait for an Approval, but still hands work out where everything needs one: the Session will ask. */
export function routerToolsFor(context: RouterContext): Tool<RouterContext>[] {
  const { services, thread, person, authority } = context;
  const standing = !person ? "unasked" : authority.trust === "stranger" ? "strangers" : "writers";
  const actor = person?.names ?? [];
  function isAllowed(name: string): boolean {
    const verdict = foresee(services, thread.place, { tool: name, radius: "reply", role: "router", standing, actor });
    return name === "stay_silent" || verdict.do === "allow" || (verdict.do === "approve" && name.endsWith("_session"));
  }
  return routerTools
    .filter((each) => (each.isUsable?.(context) ?? true) && isAllowed(each.name))
    .map((each) => ({ ...each, args: each.argsIn?.(context) ?? each.args }));
}
