import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import type { Reply, Request } from "./server.ts";

/** The global setup writes it. With none, as in a benchmark, nothing is checked. */
const FILE = process.env.GITHUB_DESCRIPTION;
const BLANKS = { string: "", integer: 0, number: 0, boolean: false, array: [], object: {} };
const FORMATTED = { uri: "https://example.com/", "date-time": "2020-01-01T00:00:00Z", email: "nobody@example.com" };

function load() {
  const { routes, schemas } = JSON.parse(readFileSync(FILE, "utf8"));
  const options = { strict: false, meta: false, validateSchema: false, inlineRefs: false, logger: false } as const;
  const create = (more = {}) => addFormats(new Ajv({ ...options, code: { optimize: false }, ...more }));
  const patterns = routes.map(({ pattern }) => new RegExp(pattern, "s"));
  return { routes, patterns, schemas, json: create(), text: create({ coerceTypes: true }), compiled: new WeakMap() };
}
let loaded: ReturnType<typeof load>;

/** A schema is compiled when it is first met, with only those that it refers to. */
function validatorOf(schema, ajv) {
  const addReferred = (from) => {
    for (const [, name] of JSON.stringify(from).matchAll(/"\$ref":"(.+?)"/g)) {
      if (ajv.schemas[name]) continue;
      ajv.addSchema(loaded.schemas[name], name);
      addReferred(loaded.schemas[name]);
    }
  };
  if (!loaded.compiled.has(schema)) {
    addReferred(schema);
    loaded.compiled.set(schema, ajv.compile(schema));
  }
  return loaded.compiled.get(schema);
}

const asParsed = (value) =>
  JSON.parse(JSON.stringify(value, (_, field) => (typeof field === "bigint" ? Number(field) : field)));

function faultsOf(schema, value, ajv = loaded.json): string[] {
  const validate = validatorOf(schema, ajv);
  if (validate(asParsed(value))) return [];
  return validate.errors.map(({ instancePath, message, params }) =>
    [instancePath, message, params.additionalProperty].filter(Boolean).join(" "),
  );
}

const asObject = (error) => (typeof error === "string" ? { code: "custom", message: error } : error);

/** Gives each required field that the fake left out its emptiest value, and changes none that it gave. */
function fill(schema, given) {
  if (schema.$ref) return fill(loaded.schemas[schema.$ref], given);
  const types = [schema.type].flat();
  if (given === null || (given === undefined && types.includes("null"))) return null;
  let value = given ?? schema.enum?.[0] ?? FORMATTED[schema.format] ?? BLANKS[types[0]];
  if (Array.isArray(value)) value = value.map((row) => (schema.items ? fill(schema.items, row) : row));
  else if (typeof value === "object" && schema.properties) {
    value = { ...value };
    for (const [name, field] of Object.entries(schema.properties))
      if (value[name] !== undefined || schema.required?.includes(name)) value[name] = fill(field, value[name]);
  }
  for (const part of schema.allOf ?? []) value = fill(part, value);
  for (const choice of schema.oneOf ?? schema.anyOf ?? []) {
    const filled = fill(choice, value);
    if (filled !== undefined && faultsOf(choice, filled).length === 0) return filled;
  }
  return value;
}

/**
 * Holds a request against GitHub's description of its REST API, and gives a function that does so for the reply, which
 * it also completes. `path` is as it was sent.
 */
export function conform({ line, url, raw, body }: Request, path: string, faults: string[]): (reply: Reply) => Reply {
  if (!FILE) return (reply) => reply;
  loaded ??= load();
  const sent = `${line.split(" ")[0]} ${path}`;
  const index = loaded.patterns.findIndex((pattern) => pattern.test(sent));
  const route = loaded.routes[index];
  const tell = (part: string, found: string[]) =>
    found.length > 0 && faults.push(`${route?.name ?? sent}, ${part}: ${found.join("; ")}`);
  if (!route) {
    tell("route", ["does not exist"]);
    return (reply) => reply;
  }

  const values = sent.match(loaded.patterns[index]).slice(1).map(decodeURIComponent);
  const inPath = Array.from(route.name.matchAll(/{(.+?)}/g), ([, name], at) => [name, values[at]]);
  tell("parameters", faultsOf(route.parameters, Object.fromEntries([...url.searchParams, ...inPath]), loaded.text));
  if (route.body && (raw.length > 0 || route.needsBody)) tell("body", faultsOf(route.body, body));
  else if (Object.keys(body).length > 0) tell("body", ["is not taken"]);

  return (reply) => {
    const status = reply.status ?? 200;
    // Any route may refuse, though few say so.
    if (status < 400 && !(status in route.replies)) tell("reply", [`status ${status} is not described`]);
    const schema = route.replies[status];
    if (!schema || Buffer.isBuffer(reply.body) || typeof reply.body === "string") return reply;
    // Some routes tell each error as a text, and some as an object.
    const errors = schema.$ref === "validation-error" && reply.body.errors?.map(asObject);
    const whole = fill(schema, errors ? { ...reply.body, errors } : reply.body);
    tell(`reply ${status}`, faultsOf(schema, whole));
    return { ...reply, body: whole };
  };
}
