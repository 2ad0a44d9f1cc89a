import type { ChannelDefinition } from "../definition.ts";

/** The HTTP API as a Channel. Its outside is Heddle's own database, so it is always on. */
export const api: ChannelDefinition = {
  name: "api",
  title: "Console and API",
  readSettings: () => ({}),
  load: () => import("./channel.ts"),
};
