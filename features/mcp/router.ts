import { hasTrustedRequester } from "../../core/people/authority.ts";
import { template } from "../../core/templates.ts";
import type { RouterContext } from "../../workers/feature/router-tool.ts";
import { serversOf } from "./servers.ts";
import { rolesWith, toolsIn } from "./tools.ts";

const prompt = template<"servers">("features/mcp/router.md");

/** Otherwise the Router would say that Heddle cannot reach the wiki, or choose a Role that cannot. */
export async function tellRouter({ services, thread, authority }: RouterContext): Promise<string | undefined> {
  if (!hasTrustedRequester(authority)) return undefined;
  const servers = serversOf(services);
  await servers?.fresh();
  const lines = [...(servers?.running.values() ?? [])].flatMap(({ name, server }) => {
    const tools = toolsIn(services.live.policy, name, server, thread.place).map((tool) => tool.name);
    const roles = rolesWith(services.live, name, tools);
    return roles.length > 0 ? `- ${name}: ${roles.join(", ")}` : [];
  });
  return lines.length > 0 ? prompt({ servers: lines.join("\n") }) : undefined;
}
