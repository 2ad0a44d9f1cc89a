import { z } from "zod";
import { hashOf } from "../../core/hash.ts";
import { SERVER_NAME } from "../../policies/mcp.ts";
import { Refusal } from "../../policies/refusal.ts";
import { type Entered, SECRET_NAME } from "./stored.ts";

const HIDDEN = "…";
const OWN_HEADERS = /^(?:host|accept|connection|upgrade|transfer-encoding|content-.*|mcp-.*)$/i;

const address = z
  .string()
  .trim()
  .max(2000)
  .pipe(
    z.url({ protocol: /^https?$/, abort: true, error: "write a whole address, such as https://mcp.example.com/mcp" }),
  )
  .refine((url) => !new URL(url).username && !new URL(url).password, "give the password as a header instead");

/** A form sends an empty field as empty text. */
const optional = <Schema extends z.ZodType<string>>(schema: Schema, description: string) =>
  z
    .preprocess((given) => (typeof given === "string" ? given.trim() || undefined : given), schema.optional())
    .optional()
    .describe(description);

const ascii = z
  .string()
  .max(8000)
  .regex(/^[ -~]*$/, "it holds a line break or a letter that is not ASCII. Copy it again");

export const serverName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(SERVER_NAME, "write up to 24 letters, digits and hyphens, beginning with a letter");

/** There is no field for a command: only whoever has the machine's files may name one. */
export const entrySchema = z.strictObject({
  name: serverName,
  url: address.describe("Its Streamable HTTP address."),
  signIn: z.enum(["none", "header", "oauth"]).default("none"),
  header: optional(
    ascii
      .regex(/^[\w-]+$/, "write only its name, such as X-API-Key")
      .refine((name) => !OWN_HEADERS.test(name), "Heddle sets that one itself"),
    "The header's name. Default: `Authorization`.",
  ),
  value: optional(ascii, "The header's value. Default: the stored one, while the address keeps its origin."),
  clientId: optional(ascii, "For OAuth, where Heddle cannot register itself."),
  clientSecret: optional(ascii, "Default: the stored one, while the origin and the client id stay."),
  scope: optional(ascii, "With spaces between. Default: what the server asks for."),
  signInServer: optional(address, "The address of a sign-in server on another private host."),
  isNew: z.boolean().default(false).describe("Refuse if there is a server of this name."),
  base: z
    .string()
    .optional()
    .describe("The `revision` that the edit began from. If it has changed, the answer is 409."),
});

/** Without the keys in its query. */
const showAddress = (url: string): string =>
  url.replace(/([?&][^=&]*=)[^&]+/g, (whole, name: string) => (SECRET_NAME.test(name) ? name + HIDDEN : whole));

/** As people copy it: with the header's name before it, or as a bare token. */
function headerValue(header: string, given: string): string {
  const value = given.toLowerCase().startsWith(`${header.toLowerCase()}:`)
    ? given.slice(header.length + 1).trim()
    : given;
  return /^authorization$/i.test(header) && !value.includes(" ") ? `Bearer ${value}` : value;
}

/** A secret that is left blank stays, but never follows its server to another origin. */
export function toEntered(entry: z.output<typeof entrySchema>, before?: Entered): Entered {
  const url = before && entry.url === showAddress(before.url) ? before.url : entry.url;
  if (url.includes(HIDDEN)) throw new Refusal("invalid", `Write the address whole, with no ${HIDDEN} in it.`);
  const old = before && new URL(before.url).origin === new URL(url).origin ? before : undefined;
  if (entry.signIn === "none") return { url, signIn: "none" };
  if (entry.signIn === "header") {
    const { header = "Authorization" } = entry;
    const value = entry.value ? headerValue(header, entry.value) : old?.signIn === "header" && old.value;
    if (!value) throw new Refusal("invalid", "Give the token, or whatever else the header holds.");
    return { url, signIn: "header", header, value };
  }
  const { clientId, signInServer } = entry;
  const kept = old?.signIn === "oauth" && old.clientId === clientId ? old.clientSecret : undefined;
  const { clientSecret = kept } = entry;
  if (clientSecret && !clientId) throw new Refusal("invalid", "Give the client id that this secret belongs to.");
  const scope = entry.scope
    ?.split(/[\s,]+/)
    .join(" ")
    .trim();
  return { url, signIn: "oauth", clientId, clientSecret, scope, signInServer };
}

/** All of it but its secrets. */
export function showEntered(entered: Entered) {
  const shown = { url: showAddress(entered.url), signIn: entered.signIn };
  if (entered.signIn !== "oauth") return { ...shown, header: "header" in entered ? entered.header : undefined };
  const { clientId, scope, signInServer } = entered;
  return { ...shown, clientId, scope, signInServer };
}

export const revisionOf = (entered: Entered): string => hashOf(showEntered(entered));
