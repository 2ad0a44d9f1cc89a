import { hasTrustedRequester } from "../../core/people/authority.ts";
import { PLUGIN_PREFIX } from "../../core/plugins/tools.ts";
import { forgeNames } from "../../core/services.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import type { RouterContext } from "../feature/router-tool.ts";

/** What Sessions lack here, or have beyond their Roles' descriptions. Each feature tells of its own. */
export function describeReach({ services, authority }: RouterContext): string {
  const isPlugins = (name: string) => name.startsWith(PLUGIN_PREFIX) && !name.endsWith("*");
  const outside = hasTrustedRequester(authority) ? services.toolNames.filter(isPlugins) : [];
  return paragraphs(
    forgeNames(services).length === 0 &&
      "No repository is connected, so no code, issue or pull request can be read or changed. An admin can connect one in the console.",
    authority.trust === "stranger" && "The asker is not trusted here, so Sessions may only read and answer for them.",
    outside.length > 0 && `Sessions can also use: ${oneLine(outside.join(", "), 300)}.`,
  );
}
