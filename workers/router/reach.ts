import { setImmediate } from "node:timers/promises";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { forgeNames } from "../../core/services.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import type { RouterContext } from "../feature/router-tool.ts";

/** What Sessions lack here, or have beyond their Roles' descriptions. Each feature tells of its own. */
export async function describeReach(context: RouterContext): Promise<string> {
  const { services, authority } = context;
  const outside = hasTrustedRequester(authority) ? await outsideNames(context) : [];
  return paragraphs(
    forgeNames(services).length === 0 &&
      "No repository is connected, so no code, issue or pull request can be read or changed. An admin can connect one in the console.",
    authority.trust === "stranger" && "The asker is not trusted here, so Sessions may only read and answer for them.",
    outside.length > 0 && `Sessions can also use: ${oneLine(outside.join(", "), 300)}.`,
  );
}

/** A quick answer waits for no server that is still starting. */
async function outsideNames({ services, thread }: RouterContext): Promise<string[]> {
  const names = services.toolSources.map(async (source) => {
    const tools = await Promise.race([source.list(thread.place), setImmediate([])]);
    return source.server && tools.length > 0 ? [source.server.name] : tools.map(({ name }) => name);
  });
  return (await Promise.all(names)).flat();
}
