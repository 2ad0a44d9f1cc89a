import type { Channel, ChannelHost } from "../../../../core/channels/channel.ts";
import type { Store } from "../../../../core/database/store.ts";
import { plan } from "./send.ts";

export function createChannel(_settings: unknown, _host: ChannelHost, store: Store): Channel {
  return {
    name: "api",
    routes: {},
    isInternal: true,
    manner: "This is read in a terminal or by a program: answer in concise Markdown, and write links out in full.",
    start: () => Promise.resolve(),
    stop: () => Promise.resolve(),
    mention: () => "@heddle",
    // A token's holder is trusted in their own Place, which is not the Channel's to say.
    trusts: () => Promise.resolve(false),
    drafter: () => ({ everyMs: 80, isMessage: false }),
    plan: (effect) => plan(store, effect),
  };
}
