import { z } from "zod";

export const CALENDAR_NAME = /^[a-z][a-z\d-]{0,39}$/;

const sensor = z.strictObject({
  thread: z
    .string()
    .regex(
      /^(?:thr_[a-z\d]{13}|github:[\w.-]+\/[\w.-]+#\d{1,9}|(?!github:)[a-z][\w-]*:[^\s*]+)$/,
      "name one chat, issue or Thread, such as slack:#ops, telegram:chat:-100123 or github:acme/ops#12",
    )
    .describe("Where its Events go: a chat (`slack:#ops`), an issue (`github:acme/ops#12`) or a Thread's id."),
  calendar: z
    .string()
    .regex(CALENDAR_NAME, "write a calendar's name as the console shows it")
    .optional()
    .describe("A connected calendar. The sensor then has no hook, and each meeting is an Event."),
  minutes_before: z.int().min(1).max(1440).default(10).describe("How long before a meeting its Event comes."),
  format: z
    .enum(["json", "alertmanager"])
    .default("json")
    .describe("JSON is signed with an HMAC. Alertmanager sends the secret as a bearer token or a password."),
  signature_header: z
    .string()
    .regex(/^[\w-]{1,100}$/, "write a header's name")
    .default("X-Signature-256")
    .describe(
      "The header that holds the HMAC-SHA256 of a JSON body. It is in hex or base64, with or without `sha256=` before it.",
    ),
  secret_version: z.int().min(1).default(1).describe("Raise it to replace the secret."),
  post: z.boolean().default(true).describe("Whether each Event is shown in the Thread, with no model call."),
  urgent: z
    .boolean()
    .default(false)
    .describe("Whether it is posted in quiet hours too. A Session's report still waits."),
  per_minute: z.int().min(1).max(600).default(30).describe("The most Events in a minute. More are refused with a 429."),
});

export type Sensor = z.infer<typeof sensor>;

export const sensorsSchema = z
  .record(
    z.string().regex(/^[a-z][a-z\d-]{0,39}$/),
    sensor,
    "name each sensor with up to 40 lower-case letters, digits and hyphens",
  )
  .describe("Calendars, and incoming hooks at `/sensors/NAME`. `heddle sensor NAME` prints the secret of a hook.");

export const sensorNamed = (sensors: Record<string, Sensor>, name: string): Sensor | undefined =>
  Object.hasOwn(sensors, name) ? sensors[name] : undefined;
