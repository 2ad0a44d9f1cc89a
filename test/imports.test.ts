import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** Each may import itself and those after it. */
const LAYERS = ["apps", "workers", "core", "policies"];

const HOMES = [
  [/^(?:probot|octokit|@octokit)(?:\/|$)/, "apps/bot/channels/github/"],
  [/^@slack\//, "apps/bot/channels/slack/"],
  [/^(?:grammy|@grammyjs)(?:\/|$)/, "apps/bot/channels/telegram/"],
  [/^openai(?:\/|$)/, "core/models/"],
  [/^@modelcontextprotocol\//, "workers/tools/"],
  [/^(?:bullmq|ioredis)(?:\/|$)/, "core/queues/"],
];

const IMPORT = /(?:^(?:import|export)\b[^;"]*?\bfrom |^import |\bimport\()"([^"]+)"/gm;

function isAllowed(file, specifier) {
  if (!specifier.startsWith(".")) return HOMES.every(([sdk, home]) => !sdk.test(specifier) || file.startsWith(home));
  const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);
  return layerOf(join(dirname(file), specifier)) >= layerOf(file);
}

const findFaults = (file, source) =>
  [...source.matchAll(IMPORT)]
    .filter(([, specifier]) => !isAllowed(file, specifier))
    .map(([, specifier]) => `${file} imports ${specifier}`);

test("imports run downward, and each SDK stays in its home", () => {
  const files = LAYERS.flatMap((layer) => readdirSync(layer, { recursive: true }).map((name) => join(layer, name)));
  const sources = files.filter((file) => /\.tsx?$/.test(file));
  expect(sources).toContain("apps/bot/main.ts");
  expect(sources.flatMap((file) => findFaults(file, readFileSync(file, "utf8")))).toEqual([]);
});

test.each([
  ["core/a/a.ts", 'import type {\n  A,\n} from "../../workers/a.ts";'],
  ["policies/a.ts", 'export { a } from "../core/a.ts";'],
  ["workers/a.ts", 'const a = await import("../apps/bot/a.ts");'],
  ["apps/bot/a.ts", 'import "../../test/support/a.ts";'],
  ["apps/bot/a.ts", 'import { Probot } from "probot";'],
  ["workers/a.ts", 'import type { A } from "openai/resources";'],
])("finds the fault in %s: %s", (file, source) => {
  expect(findFaults(file, source)).toHaveLength(1);
});
