import type { z } from "zod";
import type { Channel, ChannelHost } from "../../../core/channels/channel.ts";
import type { Environment } from "../../../core/config/settings.ts";
import type { Store } from "../../../core/database/store.ts";
import type { LinkReader } from "../../../core/events/linked.ts";
import type { News } from "../../../core/health/alert-news.ts";
import type { Check } from "../../../core/health/check.ts";
import type { Log } from "../../../core/logs/log.ts";
import type { Form } from "../connections/form.ts";

/**
 * All that Heddle knows of a Channel, on or off. Every process loads this, so whatever needs a library is behind an
 * `import()`. What the Channel can do once it runs is on the `Channel` that it creates.
 */
export interface ChannelDefinition<Settings = unknown> extends LinkReader {
  /** Its folder's name. It begins the ids of its Places and people, and policies use it. */
  name: string;
  title: string;
  /** One of the console's, in `apps/web/features/work/places.tsx`. */
  icon?: string;
  /** For the reference and doctor's spelling check. One whose name ends in `_PATH` names a file. */
  settings?: z.ZodObject;
  /** Nothing while it is off. Throws a `SettingError` for a setting that is wrong or missing. */
  readSettings(env: Environment): Settings | undefined;
  /** How people write its accounts, after `NAME:`. */
  accounts?: {
    /** What one is called, after the title: `member id`. */
    called: string;
    /** Of the whole id, in lower case. */
    shape: RegExp;
    example: string;
    /** People know their own, and may write it with an `@` or with no Channel. Any other is proved by a code. */
    isLogin?: true;
  };
  /** Its card in the console. */
  form?: Form;
  /** What `heddle start` advises while it is off. */
  nextStep?: string;
  load(): Promise<{ createChannel(settings: Settings, host: ChannelHost, store: Store): Channel }>;
  doctor?: {
    whileOff: Check;
    /** Its checks change nothing, and take no Event from a running Heddle. */
    load(): Promise<{ check(settings: Settings, publicUrl: string | undefined, log: Log): Promise<Check[]> }>;
  };
  /** How the watchdog writes to an admin when the server cannot: with no database, and keeping nothing open. */
  loadPager?(): Promise<{ page(settings: Settings, actor: string, news: News): Promise<unknown> }>;
  /** Moves what it has saved under these keys on to now, so that a restored Heddle answers nothing a second time. */
  afterRestore?(host: ChannelHost, keys: string[], now: Date): Promise<void>;
}

/** The Channel, not yet started, or nothing while it is off. */
export async function openChannel(definition: ChannelDefinition, env: Environment, host: ChannelHost, store: Store) {
  const settings = definition.readSettings(env);
  return settings === undefined ? undefined : (await definition.load()).createChannel(settings, host, store);
}
