import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { SettingError } from "../../../../core/config/settings.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { App } from "./app.ts";
import type { Settings } from "./settings.ts";

/** The App's slug: people mention `@slug`, and it writes as `slug[bot]`. */
export class Identity {
  known: string | undefined;
  #learning: Promise<string> | undefined;
  readonly #key: string;

  constructor(
    private readonly app: App,
    private readonly host: ChannelHost,
    private readonly settings: Settings,
  ) {
    this.#key = `github:identity:${settings.appId}`;
  }

  get mention(): string {
    return `@${this.known ?? "heddle"}`;
  }

  async start(): Promise<void> {
    try {
      await this.#learn();
    } catch (error) {
      if (!(error instanceof OutsideError)) throw error;
      if (!error.isPassing) throw this.#explain(error);
      this.known = z.object({ slug: z.string() }).safeParse(await this.host.load(this.#key)).data?.slug;
      this.host.log.warn({ err: error }, "GitHub is not answering; starting without it");
    }
  }

  /** Asks GitHub only if it has been down ever since the very first start. */
  async slug(): Promise<string> {
    if (this.known) return this.known;
    this.#learning ??= this.#learn().finally(() => {
      this.#learning = undefined;
    });
    return this.#learning;
  }

  async #learn(): Promise<string> {
    const slug = await this.app.slug();
    await this.host.save(this.#key, { slug });
    this.known = slug;
    return slug;
  }

  #explain({ kind, message }: OutsideError): SettingError {
    const { appId, apiUrl } = this.settings;
    const fix =
      kind === "authentication"
        ? "APP_ID and PRIVATE_KEY must be those of one GitHub App: check both on its settings page"
        : `GITHUB_API_URL (${apiUrl}) has no App with APP_ID ${appId}. An Enterprise Server's URL ends in /api/v3`;
    return new SettingError(`${fix}. ${message}`);
  }
}
