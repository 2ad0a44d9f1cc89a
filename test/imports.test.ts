import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** Each may import itself and those after it. */
const LAYERS = ["apps", "features", "workers", "core", "policies"];

const HOMES = [
  [/^(?:probot|octokit|@octokit)(?:\/|$)/, "apps/bot/channels/github/"],
  [/^@slack\//, "apps/bot/channels/slack/"],
  [/^(?:grammy|@grammyjs)(?:\/|$)/, "apps/bot/channels/telegram/"],
  [/^openai(?:\/|$)/, "core/models/"],
  [/^@modelcontextprotocol\//, "features/mcp/"],
  [/^(?:bullmq|ioredis)(?:\/|$)/, "core/queues/"],
];

const WEB = "apps/web/";
const DEMO = "apps/demo/";

const IMPORT = /(?:^(?:import|export)\b[^;"]*?\bfrom |^import |\bimport\()"([^"]+)"/gm;

/** Next bundles whatever the console imports, and a second copy of the server would share nothing with the first. */
function leavesConsole(file, specifier) {
  const target = specifier.startsWith(".") ? join(dirname(file), specifier) : join(WEB, specifier.replace(/^@\//, ""));
  return file.startsWith(WEB) !== target.startsWith(WEB) && /^(?:\.|@\/)/.test(specifier);
}

/** Its command is loaded for `heddle --help` too, so even that takes only types until it runs. */
function entersDemo(file, specifier, statement) {
  if (file.startsWith(DEMO) || !join(dirname(file), specifier).startsWith(DEMO)) return false;
  return file !== "apps/bot/commands/demo.ts" || !/^import(?:\(| type )/.test(statement);
}

function isAllowed(file, specifier, statement) {
  if (entersDemo(file, specifier, statement)) return false;
  // A removal ends Schedules and Runners in its own commit.
  if (file === "core/rights/removal.ts") return true;
  if (leavesConsole(file, specifier) && !(file.startsWith(WEB) && /^(?:import|export) type /.test(statement)))
    return false;
  if (!specifier.startsWith(".")) return HOMES.every(([sdk, home]) => !sdk.test(specifier) || file.startsWith(home));
  const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);
  return layerOf(join(dirname(file), specifier)) >= layerOf(file);
}

const findFaults = (file, source) =>
  [...source.matchAll(IMPORT)]
    .filter(([statement, specifier]) => !isAllowed(file, specifier, statement))
    .map(([, specifier]) => `${file} imports ${specifier}`);

test("imports run downward, each SDK stays in its home, the console takes only types, and the demo stays apart", () => {
  const files = LAYERS.flatMap((layer) => readdirSync(layer, { recursive: true }).map((name) => join(layer, name)));
  const sources = files.filter(
    (file) => /\.tsx?$/.test(file) && !file.includes("/.next/") && !file.endsWith("next-env.d.ts"),
  );
  expect(sources).toContain("apps/bot/main.ts");
  expect(sources.flatMap((file) => findFaults(file, readFileSync(file, "utf8")))).toEqual([]);
});

test.each([
  ["core/a/a.ts", 'import type {\n  A,\n} from "../../workers/a.ts";'],
  ["policies/a.ts", 'export { a } from "../core/a.ts";'],
  ["workers/a.ts", 'const a = await import("../apps/bot/a.ts");'],
  ["apps/bot/a.ts", 'import "../../test/support/a.ts";'],
  ["apps/bot/a.ts", 'import { Probot } from "probot";'],
  ["apps/web/ui/a.tsx", 'import { a, type B } from "../../../core/a.ts";'],
  ["apps/web/ui/a.tsx", 'import { a } from "@/../bot/a.ts";'],
  ["apps/bot/a.ts", 'import { a } from "../web/a.ts";'],
  ["apps/bot/app.ts", 'const a = await import("../demo/a.ts");'],
  ["apps/bot/commands/demo.ts", 'import { a } from "../../demo/a.ts";'],
  ["workers/a.ts", 'import type { A } from "openai/resources";'],
])("finds the fault in %s: %s", (file, source) => {
  expect(findFaults(file, source)).toHaveLength(1);
});
