import { z } from "zod";

const sensor = z.strictObject({
  thread: z
    .string()
    .regex(
      /^(?:thr_[a-z\d]{13}|github:[\w.-]+\/[\w.-]+#\d{1,9}|(?!github:)[a-z][\w-]*:[^\s*]+)$/,
      "name one chat, issue or Thread, such as slack:#ops, telegram:chat:-100123 or github:acme/ops#12",
    )
    .describe("Where its Events go: a chat, an issue, or a Thread's id."),
  format: z
    .enum(["json", "alertmanager"])
    .default("json")
    .describe("JSON is signed with an HMAC. Alertmanager sends the secret as a bearer token or a password."),
  signature_header: z
    .string()
    .regex(/^[\w-]{1,100}$/, "write a header's name")
    .default("X-Signature-256")
    .describe("Where a JSON body's HMAC-SHA256 is."),
  secret_version: z.int().min(1).default(1).describe("Raise it to replace the secret."),
  post: z.boolean().default(true).describe("Show each Event in the Thread, with no model call."),
  urgent: z.boolean().default(false).describe("Post in quiet hours too."),
  per_minute: z.int().min(1).max(600).default(30).describe("Events past this are refused with a 429."),
});

export type Sensor = z.infer<typeof sensor>;

export const sensorsSchema = z
  .record(
    z.string().regex(/^[a-z][a-z\d-]{0,39}$/),
    sensor,
    "name each sensor with up to 40 lower-case letters, digits and hyphens",
  )
  .describe("Incoming hooks, each at /sensors/NAME. `heddle sensor NAME` prints its secret.");

export const sensorNamed = (sensors: Record<string, Sensor>, name: string): Sensor | undefined =>
  Object.hasOwn(sensors, name) ? sensors[name] : undefined;
