import { readdirSync, readFileSync } from "node:fs";
import { createProgram } from "../../apps/bot/commands/index.ts";
import { jsonSchemaOf, SCHEMA_NAMES } from "../../core/config/json-schemas.ts";
import { readModelSettings } from "../../core/models/settings.ts";
import { PRESETS } from "../../core/policy/versions.ts";
import { RUNNER_PATH } from "../../features/runners/protocol.ts";
import { listWorkflows } from "../../features/workflows/workflows.ts";
import { commandOf } from "../support/api.ts";
import { GRAMMAR, TOOL_NAMES } from "../support/features.ts";

const OPTIONAL = " (optional)";

const read = (path) => readFileSync(path, "utf8");
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`);

/** What was promised and is gone. What had to be given may become optional. */
export function missingFrom(surface, promised) {
  const now = new Set(surface);
  return promised.filter((line) => !now.has(line) && !now.has(line + OPTIONAL));
}

/** All that people and their programs can rely on, a line for each promise. `heddle` has every Channel on. */
export async function surfaceOf({ url, db, services }, api) {
  const lines = [
    ...(await createProgram()).commands.flatMap((command) => commandLines(command, "command heddle")),
    ...Object.keys(GRAMMAR).map((name) => `command @heddle ${name}`),
    ...settingNames().map((name) => `setting ${name}`),
    ...apiLines(await api("GET /openapi.json")),
    ...[...services.channels.values()].flatMap(({ routes }) => Object.keys(routes).map((path) => `route POST ${path}`)),
    `route GET ${RUNNER_PATH}`,
    ...(await answeringRoutes(url)),
    ...linkedPages(),
    ...exportLines(),
    ...SCHEMA_NAMES.flatMap((name) => fieldLines(jsonSchemaOf(name), `file ${name} `, true)),
    ...TOOL_NAMES.map((name) => `tool ${name}`),
    ...[...services.live.roles.keys()].map((name) => `role ${name}`),
    ...(await listWorkflows(db)).map(({ name }) => `workflow ${name}`),
    ...PRESETS.map((name) => `preset ${name}`),
  ];
  return [...new Set(lines)].sort();
}

/** Those whose output does not depend on the date. */
const LISTINGS = ["approvals", "policy history", "role", "runner list", "schedules", "token", "workflow"];

/** The fields that commands print of this database with `--json`. */
export async function printedFields({ DATABASE_URL, HEDDLE_HOME }) {
  const heddle = commandOf({ DATABASE_URL, HEDDLE_HOME });
  const fieldsOf = (value, path) =>
    Object.entries(value instanceof Object ? value : {}).flatMap(([key, inner]) => {
      const step = Array.isArray(value) ? "[]" : `.${key}`;
      return [path + step, ...fieldsOf(inner, path + step)];
    });
  const print = async (line) => fieldsOf(JSON.parse((await heddle(`${line} --json`)).out), `heddle ${line} `);
  return [...new Set((await Promise.all(LISTINGS.map(print))).flat())].sort();
}

function commandLines(command, parent) {
  const name = `${parent} ${command.name()}`;
  const taking = (line, { argChoices = [] }) => [line, ...argChoices.map((choice) => `${line} = ${choice}`)];
  return [
    name,
    ...command.options.flatMap((option) =>
      [option.long, option.short ?? []]
        .flat()
        .flatMap((flag) => taking(`${name} ${flag}${option.required ? " VALUE" : ""}`, option)),
    ),
    ...command.registeredArguments.flatMap((argument, index) =>
      taking(`${name} ARGUMENT ${index + 1}${argument.required ? "" : OPTIONAL}`, argument),
    ),
    ...command.commands.flatMap((inner) => commandLines(inner, name)),
  ];
}

const SETTING =
  /(?:HEDDLE|OPENAI|GITHUB|GH|SLACK|TELEGRAM|OTEL|PRIVATE|WEBHOOK)_[A-Z_]*[A-Z]|APP_ID|HOST|PORT|DATABASE_URL|REDIS_URL|LOG_LEVEL/;

/** Those that the source reads by name, as a property or a schema's key, and those that the models' reader takes. */
function settingNames() {
  const use = new RegExp(`(?<=\\w\\.|\\)\\.)(?:${SETTING.source})\\b|(?<=^ +|[{,] )(?:${SETTING.source})(?=: )`, "gm");
  const named = ["apps/bot", "features", "workers", "core"]
    .flatMap(filesIn)
    .filter((path) => path.endsWith(".ts") && !path.includes("/generated/"))
    .flatMap((path) => read(path).match(use) ?? []);
  const endings = read("core/models/settings.ts").match(/\b[A-Z_]+(?=: )/g);
  const prefixes = [
    "OPENAI",
    ...["FAST", "STRONG", "FALLBACK", "FALLBACK_FAST", "FALLBACK_STRONG"].map((each) => `HEDDLE_${each}`),
  ];
  return [...named, ...prefixes.flatMap((prefix) => endings.map((ending) => `${prefix}_${ending}`)).filter(isModels)];
}

/** Given alone, such a setting either names a model or is refused. */
function isModels(name) {
  try {
    return ["first", "fallback"].some((server) => readModelSettings({ [name]: "1" }, server));
  } catch {
    return true;
  }
}

/** Of a JSON Schema: each field with its type, and each value that it may be given. */
function fieldLines(schema, path, isInput, mark = "") {
  const inner = (each, step, mark?) => fieldLines(each, path + step, isInput, mark);
  if (schema.anyOf ?? schema.oneOf) return (schema.anyOf ?? schema.oneOf).flatMap((each) => inner(each, "", mark));
  return [
    `${path.trim()}: ${schema.type ?? "any"}${mark}`,
    // A list of types says the same as `anyOf`.
    ...(Array.isArray(schema.type) ? schema.type.map((type) => `${path.trim()}: ${type}${mark}`) : []),
    ...((isInput && schema.enum) || []).map((value) => `${path} = ${value}`),
    ...(schema.items ? inner(schema.items, "[]") : []),
    ...(schema.additionalProperties?.type ? inner(schema.additionalProperties, ".*") : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, each]) =>
      inner(each, `.${key}`, isInput && !schema.required?.includes(key) ? OPTIONAL : ""),
    ),
  ];
}

function apiLines({ paths }) {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, each]) => [`route ${method.toUpperCase()} /api/v1${path}`, each]),
  );
  const fieldsIn = ({ content } = {}, path, isInput) =>
    Object.values(content ?? {}).flatMap(({ schema }) => (schema ? fieldLines(schema, path, isInput) : []));
  return operations.flatMap(([name, { parameters = [], requestBody, responses }]) => [
    name,
    ...parameters.flatMap((each) =>
      fieldLines(each.schema, `${name} ${each.in}.${each.name}`, true, each.required ? "" : OPTIONAL),
    ),
    ...fieldsIn(requestBody, `${name} body`, true),
    ...Object.keys(responses)
      .filter((status) => status !== "default")
      .flatMap((status) => fieldsIn(responses[status], `${name} ${status}`, false)),
  ]);
}

/** The console would answer any other path with a page. */
async function answeringRoutes(url) {
  const answer = async (line) => {
    const [method, path] = line.split(" ");
    const response = await fetch(url + path, { method, redirect: "manual" });
    const metrics = (await response.text()).match(/(?<=^# TYPE )heddle_\w+/gm) ?? [];
    return [`route ${line} ${response.status}`, ...metrics.map((name) => `metric ${name}`)];
  };
  return (
    await Promise.all(["GET /healthz", "GET /readyz", "GET /metrics", "POST /sensors/deploys"].map(answer))
  ).flat();
}

/** Replies that were posted long ago link to these. */
const linkedPages = () =>
  filesIn("apps/web/app").flatMap(
    (path) =>
      path
        .match(/(?<=\))(\/\w+\/\[id\])\/page/)
        ?.slice(1)
        .map((page) => `page ${page}`) ?? [],
  );

function exportLines() {
  const { bin, exports } = JSON.parse(read("package.json"));
  return [
    ...Object.keys(bin).map((name) => `program ${name}`),
    ...Object.keys(exports).map((path) => `export ${path}`),
    ...read("plugin.d.ts")
      .split(/^export (?:type|interface) /m)
      .slice(1)
      .flatMap((declaration) => {
        const name = `export ./plugin ${declaration.match(/\w+/)[0]}`;
        return [name, ...(declaration.match(/(?<=^ {2})\w+/gm) ?? []).map((member) => `${name}.${member}`)];
      }),
    ...readdirSync("schemas").map((name) => `export schemas/${name}`),
  ];
}
