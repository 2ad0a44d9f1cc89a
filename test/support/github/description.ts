import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const VERSION = "24.0.0";
const CACHE = fileURLToPath(new URL("../../../node_modules/.cache", import.meta.url));
const COMPOSITIONS = ["oneOf", "anyOf", "allOf"];
const RULES = `type format enum required pattern minimum maximum minLength maxLength minItems maxItems uniqueItems
  minProperties maxProperties`.split(/\s+/);

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/**
 * As plain JSON Schema, with no prose. GitHub ignores a field that it does not know, so in a request, which
 * `isClosed`, one is refused here.
 */
function plain(schema, isClosed = false) {
  if (schema.$ref) return { $ref: schema.$ref.split("/").at(-1) };
  const { properties, items, additionalProperties, nullable } = schema;
  const rules = Object.fromEntries(RULES.filter((rule) => rule in schema).map((rule) => [rule, schema[rule]]));
  if (properties) rules.properties = mapValues(properties, (each) => plain(each, isClosed));
  if (items) rules.items = plain(items, isClosed);
  const others = additionalProperties ?? !(isClosed && properties);
  if (others !== true) rules.additionalProperties = others && plain(others);
  for (const key of COMPOSITIONS.filter((each) => schema[each]))
    rules[key] = schema[key].map((each) => plain(each, isClosed && !properties && key !== "allOf"));
  if (!nullable) return rules;
  return rules.type && !COMPOSITIONS.some((key) => rules[key])
    ? { ...rules, type: [rules.type, "null"], enum: rules.enum && [...new Set([...rules.enum, null])] }
    : { anyOf: [{ type: "null" }, rules] };
}

/** Its package unpacks to 400 MB, of which this is a thirtieth. So it is no dependency, and the first run fetches it. */
function readDescription() {
  const kept = join(CACHE, `github-${VERSION}.json`);
  if (!existsSync(kept)) {
    mkdirSync(CACHE, { recursive: true });
    const cwd = mkdtempSync(join(CACHE, "github-"));
    const wanted = "package/generated/api.github.com.json";
    try {
      execFileSync("npm", ["pack", `@octokit/openapi@${VERSION}`, "--prefer-offline", "--loglevel=error"], { cwd });
      execFileSync("tar", ["-xzf", `octokit-openapi-${VERSION}.tgz`, wanted], { cwd });
      renameSync(join(cwd, wanted), kept);
    } finally {
      rmSync(cwd, { recursive: true });
    }
  }
  return JSON.parse(readFileSync(kept, "utf8"));
}

/** Writes what the tests need of GitHub's description of its REST API. */
export function cutDescription(file: string) {
  const { paths, components } = readDescription();
  const resolve = (part) => (part.$ref ? components[part.$ref.split("/")[2]][part.$ref.split("/")[3]] : part);
  const jsonOf = (part, isClosed?) => {
    const schema = part && resolve(part).content?.["application/json"]?.schema;
    return schema ? plain(schema, isClosed) : null;
  };
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => {
      const parameters = (operation.parameters ?? []).map(resolve);
      const takesSlashes = (name) => parameters.some((each) => each.name === name && each["x-multi-segment"]);
      const pattern = path.replace(/{(.+?)}/g, (_, name) => (takesSlashes(name) ? "(.*)" : "([^/]+)"));
      return {
        name: `${method.toUpperCase()} ${path}`,
        pattern: `^${method.toUpperCase()} ${pattern}$`,
        parameters: {
          type: "object",
          properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, plain(schema)])),
          required: parameters.filter(({ required }) => required).map(({ name }) => name),
          additionalProperties: false,
        },
        body: jsonOf(operation.requestBody, true),
        needsBody: operation.requestBody?.required,
        replies: mapValues(operation.responses, (reply) => jsonOf(reply)),
      };
    }),
  );
  // So that `/issues/comments` is tried before `/issues/{issue_number}`.
  const fixedLength = ({ name }) => name.replace(/{.+?}/g, "").length;
  routes.sort((a, b) => fixedLength(b) - fixedLength(a));
  writeFileSync(file, JSON.stringify({ routes, schemas: mapValues(components.schemas, (each) => plain(each)) }));
}
