import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { SettingError } from "../../../../core/config/settings.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { SECOND_MS } from "../../../../core/time.ts";
import type { Call } from "./api.ts";
import { TOKEN_FIX } from "./errors.ts";

export type Bot = { id: number; username: string };

const PATIENCE_MS = 5 * SECOND_MS;
const PRIVACY_WARNING =
  "Telegram's privacy mode is on, so in a group the bot hears replies and commands that name it, but may miss " +
  "mentions. Send /setprivacy to @BotFather, choose Disable, then remove the bot from each group and add it " +
  "again. Or make it an admin of the group. Until then, write";

export class Identity {
  username: string | undefined;

  constructor(
    private readonly call: Call,
    private readonly host: ChannelHost,
    readonly id: number,
  ) {}

  async start(): Promise<void> {
    try {
      await this.#learn();
    } catch (error) {
      if (!(error instanceof OutsideError)) throw error;
      if (error.kind === "authentication") throw new SettingError(`Telegram does not know this token. ${TOKEN_FIX}`);
      if (!error.isPassing) throw new SettingError(`TELEGRAM_API_URL must be a Bot API server. ${error.message}`);
      const saved = await this.host.load(`identity:${this.id}`);
      this.username = z.object({ username: z.string() }).safeParse(saved).data?.username;
      this.host.log.warn({ err: error }, "Telegram is not answering; starting without it");
    }
  }

  /** Asks Telegram only if it has been down ever since the very first start. */
  async bot(): Promise<Bot> {
    return { id: this.id, username: this.username ?? (await this.#learn()) };
  }

  async #learn(): Promise<string> {
    const me = await this.call("getMe", undefined, AbortSignal.timeout(PATIENCE_MS));
    await this.host.save(`identity:${this.id}`, { username: me.username });
    if (!me.can_read_all_group_messages) this.host.log.warn(`${PRIVACY_WARNING} /ask@${me.username} and the question.`);
    this.username = me.username;
    return me.username;
  }
}
