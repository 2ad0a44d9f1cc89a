import { z } from "zod";
import type { ToolSpec } from "../model.ts";

const MAX_DEPTH = 10;
/** References can spell out a schema of any size. */
const MAX_PARTS = 1000;
const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];

const maybe = <Type extends z.ZodType>(type: Type) => type.optional().catch(undefined);
const [words, bound, size] = [maybe(z.string()), maybe(z.number()), maybe(z.int().min(0))];
const list = maybe(z.array(z.unknown()).min(1));
/** The words that are passed on as they are, where they have the right form. */
const passed = z.object({
  description: words,
  enum: list,
  default: z.unknown().optional(),
  format: words,
  pattern: maybe(z.string().refine(isPattern)),
  minimum: bound,
  maximum: bound,
  exclusiveMinimum: bound,
  exclusiveMaximum: bound,
  minLength: size,
  maxLength: size,
  minItems: size,
  maxItems: size,
});
const shaping = z.object({
  $ref: words,
  type: maybe(z.string().or(z.array(z.string()))),
  const: z.unknown().optional(),
  properties: maybe(z.record(z.string(), z.unknown())),
  required: maybe(z.array(z.string())),
  additionalProperties: z.unknown().optional(),
  items: z.unknown().optional(),
  prefixItems: list,
  anyOf: list,
  oneOf: list,
  allOf: list,
});

/** JSON Schema with no references, one type to each part, and `anyOf` as its only choice. */
export type Schema = z.infer<typeof passed> & {
  type?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | false;
  items?: Schema;
  anyOf?: Schema[];
};

function isPattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

export const defined = <Fields extends object>(fields: Fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
const mapValues = <From, To>(record: Record<string, From>, change: (value: From) => To) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

const alreadyRead = new WeakMap<object, Schema>();

/** Whatever a tool's author wrote, as the schema of one object. */
export function readSchema(root: ToolSpec["parameters"]): Schema {
  const schema = alreadyRead.get(root) ?? readAnew(root);
  alreadyRead.set(root, schema);
  return schema;
}

function readAnew(root: ToolSpec["parameters"]): Schema {
  let parts = 0;

  function read(given: unknown, refs: string[], depth: number): Schema {
    const [own, shape] = [passed.safeParse(given).data, shaping.safeParse(given).data];
    if (!own || !shape) return {};
    const types = [shape.type ?? []].flat().flatMap((type) => TYPES.filter((each) => each === type.toLowerCase()));
    if (++parts > MAX_PARTS || depth > MAX_DEPTH) return defined({ type: types.find((type) => type !== "array") });
    const inner = (part: unknown) => read(part, refs, depth + 1);
    const { $ref, properties, additionalProperties: more, prefixItems, allOf = [] } = shape;
    const tuple = prefixItems ?? (Array.isArray(shape.items) ? shape.items : undefined);
    const target = $ref && (refs.includes($ref) ? { type: "object" } : pointedAt($ref, root));
    const whole = [...allOf.map(inner), ...($ref ? [read(target, [...refs, $ref], depth)] : [])].reduce(
      both,
      defined({
        ...own,
        enum: shape.const === undefined ? own.enum : [shape.const],
        properties: properties && mapValues(properties, inner),
        required: shape.required,
        additionalProperties: more === false ? more : more ? inner(more) : undefined,
        items: tuple ? anyOf(tuple.map(inner)) : shape.items ? inner(shape.items) : undefined,
      }) as Schema,
    );
    if (types.length > 1)
      return { ...anyOf(types.map((type) => typed({ ...whole, description: undefined, type }))), ...described(whole) };
    const choices = (shape.anyOf ?? shape.oneOf)?.map(inner) ?? whole.anyOf;
    const base = { ...whole, anyOf: undefined, type: types[0] ?? whole.type };
    if (!choices) return typed(base);
    if (depth === 0 || base.properties || base.items) return typed(both(base, either(choices)));
    return { ...anyOf(choices.map((choice) => typed({ type: base.type, ...choice }))), ...described(whole) };
  }

  const schema = read(root, ["#"], 0);
  return typed({ ...both(schema, either(schema.anyOf ?? [])), anyOf: undefined, enum: undefined, type: "object" });
}

export const described = ({ description, default: usual }: Schema): Schema => defined({ description, default: usual });

function pointedAt(ref: string, root: unknown): unknown {
  if (!ref.startsWith("#/")) return undefined;
  const keys = ref.split("/").slice(1);
  return keys.reduce<unknown>(
    (at, key) => (at as Record<string, unknown> | null)?.[key.replaceAll("~1", "/").replaceAll("~0", "~")],
    root,
  );
}

/** With the type that its words imply, what that type must have, and nothing that is another type's. */
function typed(schema: Schema): Schema {
  if (schema.anyOf) return { anyOf: schema.anyOf };
  const { properties, required, additionalProperties, items, ...rest } = schema;
  const isText = schema.enum?.every((value) => typeof value === "string");
  const type = schema.type ?? (properties ? "object" : items ? "array" : isText ? "string" : undefined);
  if (type === "array") return defined({ ...rest, type, items: items ?? {} });
  if (type !== "object") return defined({ ...rest, type });
  const known = [...new Set(required)].filter((name) => Object.hasOwn(properties ?? {}, name));
  return defined({
    ...rest,
    type,
    properties: properties ?? {},
    required: known[0] ? known : undefined,
    additionalProperties,
  });
}

export function anyOf(choices: Schema[]): Schema {
  const distinct = [
    ...new Map(choices.flatMap((each) => each.anyOf ?? each).map((each) => [JSON.stringify(each), each])).values(),
  ];
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
}

/** Where they differ, the first holds. */
const both = (one: Schema, other: Schema): Schema =>
  defined({
    ...other,
    ...defined(one),
    properties: (one.properties ?? other.properties) && { ...other.properties, ...one.properties },
    required: (one.required ?? other.required) && [...(one.required ?? []), ...(other.required ?? [])],
  });

/** One object that any of these would fit. */
function either(choices: Schema[]): Schema {
  const names = new Set(choices.flatMap(({ properties = {} }) => Object.keys(properties)));
  const ofName = (name: string) => anyOf(choices.flatMap(({ properties }) => properties?.[name] ?? []));
  return {
    properties: Object.fromEntries([...names].map((name) => [name, ofName(name)])),
    required: choices[0]?.required?.filter((name) => choices.every(({ required }) => required?.includes(name))),
  };
}
