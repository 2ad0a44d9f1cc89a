import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { SettingError } from "../../../../core/config/settings.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { hashOf } from "../../../../core/hash.ts";
import type { Api } from "./api.ts";
import { id, type Message } from "./payloads.ts";

const schema = z.object({ team_id: id, user_id: id, bot_id: id, user: z.string(), url: z.string() });

/** Heddle's own account, as `auth.test` gives it. */
export type Self = z.infer<typeof schema>;

export const isOwn = ({ user, bot_id }: Message, self: Self): boolean =>
  bot_id === self.bot_id || user === self.user_id;

export class Identity {
  known: Self | undefined;
  /** Another token may be another workspace's. */
  readonly #key: string;

  constructor(
    private readonly api: Api,
    private readonly host: ChannelHost,
  ) {
    this.#key = `identity:${hashOf(api.settings.botToken).slice(0, 16)}`;
  }

  async start(): Promise<void> {
    try {
      await this.get();
    } catch (err) {
      if (!(err instanceof OutsideError)) throw err;
      if (!err.isPassing)
        throw new SettingError(`${FIXES[err.kind === "authentication" ? "token" : "url"]}. ${err.message}`);
      this.known = schema.safeParse(await this.host.load(this.#key)).data;
      this.host.log.warn({ err }, "Slack is not answering; starting without it");
    }
  }

  /** After the start, asks Slack only if it has never answered this token. */
  async get(): Promise<Self> {
    if (this.known) return this.known;
    const self = await this.api.call("auth.test", {}, schema);
    await this.host.save(this.#key, self);
    this.known = self;
    return self;
  }
}

const FIXES = {
  token: "SLACK_BOT_TOKEN is not accepted: install the app, and copy its Bot User OAuth Token from OAuth & Permissions",
  url: "SLACK_API_URL is not Slack's API: leave it unset, or end it in /api/",
};
