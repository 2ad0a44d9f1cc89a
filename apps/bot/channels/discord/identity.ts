import { ApplicationFlags } from "@discordjs/core";
import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { SettingError } from "../../../../core/config/settings.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { hashOf } from "../../../../core/hash.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { WANTED } from "./permissions.ts";

const PATIENCE_MS = 5 * SECOND_MS;
const MESSAGE_CONTENT = ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;

export const NO_CONTENT =
  "The Message Content intent is off, so the bot reads only DMs and what mentions it: no forum posts, and no talk around a request.";
export const CONTENT_FIX = "Turn on Message Content Intent on the Developer Portal's Bot page, and restart Heddle.";

const schema = z.object({ id: z.string(), name: z.string(), appId: z.string(), readsContent: z.boolean() });

/** The bot, and the application that it belongs to. */
export type Self = z.infer<typeof schema>;

export async function fetchSelf(call: Call): Promise<Self> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const [user, app] = await call((api) =>
    Promise.all([api.users.getCurrent({ signal }), api.applications.getCurrent({ signal })]),
  );
  const self = { id: user.id, name: user.username, appId: app.id, readsContent: (app.flags & MESSAGE_CONTENT) !== 0 };
  if (!schema.safeParse(self).success) throw new OutsideError("invalid", "What answered there is not Discord");
  return self;
}

export function invitationOf({ appId }: Self): string {
  const permissions = Object.values(WANTED).reduce((all, each) => all | each);
  return `https://discord.com/oauth2/authorize?client_id=${appId}&scope=bot+applications.commands&permissions=${permissions}`;
}

export class Identity {
  known: Self | undefined;
  /** Another token may be another bot's. */
  readonly #key: string;

  constructor(
    private readonly call: Call,
    private readonly host: ChannelHost,
    token: string,
  ) {
    this.#key = `identity:${hashOf(token).slice(0, 16)}`;
  }

  async start(): Promise<void> {
    try {
      await this.learn();
    } catch (err) {
      if (!(err instanceof OutsideError)) throw err;
      if (err.kind === "authentication") throw new SettingError(err.message);
      if (!err.isPassing) throw new SettingError(`DISCORD_API_URL must be Discord's API, or unset. ${err.message}`);
      this.known = schema.safeParse(await this.host.load(this.#key)).data;
      this.host.log.warn({ err }, "Discord is not answering; starting without it");
    }
  }

  /** Asks Discord only if it has never answered this token. */
  async get(): Promise<Self> {
    return this.known ?? this.learn();
  }

  async learn(): Promise<Self> {
    const self = await fetchSelf(this.call);
    await this.host.save(this.#key, self);
    return (this.known = self);
  }
}
