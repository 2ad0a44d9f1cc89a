import { z } from "zod";
import { type Environment, parseSettings } from "../../core/config/settings.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../core/time.ts";

const PATIENCE = "must be a whole number from 2 to 3600.";

export const settingsSchema = z.object({
  HEDDLE_PATIENCE_SECONDS: z.coerce
    .number(PATIENCE)
    .int(PATIENCE)
    .min(2, PATIENCE)
    .max(3600, PATIENCE)
    .default(30)
    .describe(
      "How long a process or the database may be silent, from 2 to 3600. The watchdog's other times follow from it.",
    ),
  HEDDLE_ALERT_WEBHOOK_URL: z
    .url({ protocol: /^https?$/, error: "must be a URL such as https://hooks.example.com/heddle.", abort: true })
    .refine((url) => !new URL(url).username && !new URL(url).password, "must hold no name or password.")
    .optional()
    .describe("An address that gets every Alert too. Set it if no admin is on Slack, Telegram or Discord."),
  HEDDLE_BULLETIN_AT: z
    .string()
    .toLowerCase()
    .regex(/^(?:off|(?:[01]?\d|2[0-3]):[0-5]\d)$/, "must be a time of day in UTC, such as 08:00, or off.")
    .default("08:00")
    .describe("When the day's Bulletin goes out, in UTC, or `off`. A day with nothing to tell has none."),
});

export type WatchSettings = ReturnType<typeof readWatchSettings>;

export function readWatchSettings(env: Environment) {
  const given = parseSettings(settingsSchema, env);
  const patienceMs = given.HEDDLE_PATIENCE_SECONDS * SECOND_MS;
  const [hour = 0, minute = 0] = given.HEDDLE_BULLETIN_AT.split(":").map(Number);
  return {
    /** How long a process or the database may be silent. The other times follow from it. */
    patienceMs,
    roundMs: patienceMs / 6,
    /** Between checks of Channels and model servers, and between tries of what failed. */
    retryMs: 2 * patienceMs,
    /** How long work or a reply may wait. */
    lateMs: 10 * patienceMs,
    /** How long a Session may do nothing. */
    stallMs: 30 * patienceMs,
    webhookUrl: given.HEDDLE_ALERT_WEBHOOK_URL,
    /** After midnight in UTC. */
    bulletinAtMs: given.HEDDLE_BULLETIN_AT === "off" ? undefined : hour * HOUR_MS + minute * MINUTE_MS,
  };
}
