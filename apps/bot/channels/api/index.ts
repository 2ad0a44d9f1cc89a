import type { Channel } from "../../../../core/channels/channel.ts";
import type { Store } from "../../../../core/database/store.ts";
import { plan } from "./send.ts";

/** The HTTP API as a Channel. Its outside is Heddle's own database, so it is always on. */
export function createApiChannel(store: Store): Channel {
  return {
    name: "api",
    routes: {},
    manner: "This is read in a terminal or by a program: answer in concise Markdown, and write links out in full.",
    start: () => Promise.resolve(),
    stop: () => Promise.resolve(),
    mention: () => "@heddle",
    // A token's holder is trusted in their own Place, which is not the Channel's to say.
    trusts: () => Promise.resolve(false),
    plan: (effect) => plan(store, effect),
  };
}
