import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { Api } from "./api.ts";
import { Background } from "./background.ts";
import { Identity } from "./identity.ts";
import { Pastes } from "./pastes.ts";
import { People } from "./people.ts";
import { Places } from "./places.ts";
import type { Settings } from "./settings.ts";

/** All that this process holds of one Slack workspace. */
export type Workspace = ReturnType<typeof createWorkspace>;

export function createWorkspace(settings: Settings, host: ChannelHost) {
  const api = new Api(settings);
  const background = new Background(host.log);
  const identity = new Identity(api, host);
  const people = new People(api, identity, host);
  const places = new Places(api, people, host, background);
  return { host, api, background, identity, people, places, pastes: new Pastes() };
}
