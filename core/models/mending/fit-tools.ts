import { hashOf } from "../../hash.ts";
import type { ToolSpec } from "../model.ts";
import type { Quirk } from "./quirks.ts";
import { anyOf, defined, described, readSchema, type Schema } from "./schemas.ts";

// A provider refuses the whole request for one schema that it cannot take. Each tool checks its own arguments, so
// what is left out here still holds.

const SMALL_BOUND = 1000;

/** A property's name in the letters that Anthropic takes. */
export const fitKey = (key: string): string =>
  /^[\w.-]{1,64}$/.test(key) ? key : `${key.replace(/[^\w.-]/g, "_").slice(0, 59)}_${hashOf(key).slice(0, 4)}`;

/** A tool's name as every provider takes it. Gemini's must begin with a letter or an underscore. */
export const fitName = (name: string): string => name.replace(/[^\w-]|^(?=[\d-])/g, "_").slice(0, 64) || "unnamed";

/** The tools in a form that this model takes. Of two with one name, the first is the one that would run. */
export const fitTools = (tools: ToolSpec[], quirks: ReadonlySet<Quirk>): ToolSpec[] =>
  tools
    .filter(({ name }, at) => tools.findIndex((tool) => fitName(tool.name) === fitName(name)) === at)
    .map(({ name, description, parameters }) => ({
      name: fitName(name),
      description: description.toWellFormed(),
      parameters: fit(readSchema(parameters), quirks, true),
    }));

function fit(schema: Schema, quirks: ReadonlySet<Quirk>, isRoot = false): Schema {
  const inner = (part: Schema) => fit(part, quirks);
  const { properties, required, additionalProperties: more, items, anyOf: choices } = schema;
  const small = (most?: number) => (most && most >= SMALL_BOUND ? undefined : most);
  const isPlain = quirks.has("plain_schemas");
  const fitted = defined({
    ...schema,
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, part]) => [fitKey(key), inner(part)])),
    required: required?.map(fitKey),
    additionalProperties: more && inner(more),
    items: items && inner(items),
    anyOf: choices?.filter(({ type }) => !isPlain || type !== "null").map(inner),
    ...((isPlain || quirks.has("small_bounds")) && {
      pattern: undefined,
      maxLength: small(schema.maxLength),
      maxItems: small(schema.maxItems),
    }),
  });
  return isPlain ? plain(fitted, isRoot) : fitted;
}

/** What cannot be said in the schema is said in its description. */
function plain(schema: Schema, isRoot: boolean): Schema {
  const { anyOf: choices, type = "string", description, properties, required, items, ...rest } = schema;
  // Nothing may stand beside a choice.
  if (choices) return anyOf(choices.map((choice) => ({ ...described({ description }), ...choice })));
  // An object with no properties would be sent empty. As text it is read back into one.
  const isOpen = type === "object" && !isRoot && Object.keys(properties ?? {}).length === 0;
  const isListed = type === "string" && rest.enum?.every((value) => value && typeof value === "string");
  const others = JSON.stringify({ ...rest, additionalProperties: undefined, ...(isListed && { enum: undefined }) });
  const told = [description, isOpen && "A JSON object, as text.", others !== "{}" && others].filter(Boolean).join(" ");
  const own = isOpen || type === "null" ? { type: "string" } : { type, properties, required, items };
  return defined({ ...own, description: told || undefined, enum: isListed ? rest.enum : undefined });
}
