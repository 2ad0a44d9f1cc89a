/** No letter comes before a token, but that of an escape: `\n` inside JSON, `%3D` in an address. */
const START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}))`;

const TOKENS = [
  // An App's token may be its id and a whole JWT.
  /ghs_[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}/,
  /(?:gh[pousr]|github_pat)_\w{20,}/,
  /(?:xox[abeprs]|xapp)-[\w-]{10,}/,
  /(?:sk-|hdl_|glpat-)[\w-]{20,}/,
  /(?:[sr]k_live_|npm_|hf_)[A-Za-z\d]{24,}/,
  /A[KS]IA[A-Z\d]{16}(?![A-Za-z\d])/,
  /AIza[\w-]{35}/,
  // A Discord bot's.
  /[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}/,
];

const SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=\\:,>]|-(?!--)){0,8000}(?:-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?/,
    new RegExp(`${START}(?:${TOKENS.map(({ source }) => source).join("|")})`),
    /[Hh][Dd][Ll](?:-[A-Za-z\d]{4}){3}/,
    /(?<!\d)\d{8,10}:AA[\w-]{33}/,
    /(?:(?<![\w-])|(?<=\\[nrt]))eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
    // A password may hold an @ of its own, and a port is none.
    /(?<=:\/\/[^\s/:@"]{0,100}:)(?!\d{2,5}[?#])[^\s/@"\\]{1,200}(?:@[^\s/@"\\,;|<>?]{1,200}){0,3}(?=@)/,
    /(?<=hooks\.slack\.com\/services\/)T\w{4,20}\/B\w{4,20}\/\w{20,}/,
    /(?<=(?:secret_access_key|SECRET_ACCESS_KEY|SecretAccessKey)[\\"' :=]{1,8})[A-Za-z\d+/]{40}/,
  ]
    .map((shape) => shape.source)
    .join("|"),
  "g",
);

const SECRET_SETTING = /(?:_KEY|_SECRET|_TOKEN|_PASSWORD)$/;
/** A shorter value, such as a local server's "none", would blank out ordinary words. */
const MIN_SECRET_LENGTH = 12;

export const MASK = "[redacted]";

export type Redact = (text: string) => string;

/** For where the settings are not at hand, and a text is about to be cut: half a secret cannot be recognised. */
export const redactShapes: Redact = (text) => text.replace(SHAPES, MASK);

export const shapesIn = (text: string): string[] => text.match(SHAPES) ?? [];

export const secretsIn = (env: Record<string, string | undefined>): string[] =>
  Object.entries(env)
    .flatMap(([name, value]) => (value && SECRET_SETTING.test(name) ? [value.trim()] : []))
    .filter((value) => value.length >= MIN_SECRET_LENGTH)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]);

/** Hides the values of secret settings, and anything shaped like a well-known credential. */
export function createRedact(env: Record<string, string | undefined>): Redact {
  const known = secretsIn(env);
  return (text) => redactShapes(known.reduce((rest, secret) => rest.replaceAll(secret, MASK), text));
}

/** Every string of a value, at any depth. */
export function redactAll<Value>(value: Value, redact: Redact): Value {
  if (typeof value === "string") return redact(value) as Value;
  if (Array.isArray(value)) return value.map((each: unknown) => redactAll(each, redact)) as Value;
  if (!value || typeof value !== "object" || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, redactAll(each, redact)])) as Value;
}
