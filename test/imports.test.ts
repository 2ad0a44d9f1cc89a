import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** Each may import itself and those after it. */
const LAYERS = ["apps", "features", "workers", "core", "policies"];

const HOMES = [
  [/^(?:probot|octokit|@octokit)(?:\/|$)/, "apps/bot/channels/github/"],
  [/^@slack\//, "apps/bot/channels/slack/"],
  [/^(?:grammy|@grammyjs)(?:\/|$)/, "apps/bot/channels/telegram/"],
  [/^(?:imapflow|nodemailer\d*|postal-mime|mailauth)(?:\/|$)/, "apps/bot/channels/email/"],
  [/^(?:@discordjs|discord-api-types)(?:\/|$)/, "apps/bot/channels/discord/"],
  [/^openai(?:\/|$)/, "core/models/"],
  [/^@modelcontextprotocol\//, "features/mcp/"],
  [/^(?:ical\.js|windows-iana)$/, "features/calendars/feed/"],
  [/^(?:bullmq|ioredis)(?:\/|$)/, "core/queues/"],
];

const WEB = "apps/web/";
/** The console may bundle these, which import nothing and keep no state. */
const SHARED = ["core/money.ts", "policies/numbers.ts"];
const DEMO = "apps/demo/";
const LIST = "apps/bot/features.ts";

const IMPORT = /(?:^(?:import|export)\b[^;"]*?\bfrom |^import |\bimport\()"([^"]+)"/gm;

/** Next bundles whatever the console imports, and a second copy of the server would share nothing with the first. */
function leavesConsole(file, specifier) {
  const target = specifier.startsWith(".") ? join(dirname(file), specifier) : join(WEB, specifier.replace(/^@\//, ""));
  return !SHARED.includes(target) && file.startsWith(WEB) !== target.startsWith(WEB) && /^(?:\.|@\/)/.test(specifier);
}

/** Its command is loaded for `heddle --help` too, so even that takes only types until it runs. */
function entersDemo(file, specifier, statement) {
  if (file.startsWith(DEMO) || !join(dirname(file), specifier).startsWith(DEMO)) return false;
  return file !== "apps/bot/commands/demo.ts" || !/^import(?:\(| type )/.test(statement);
}

/** A file at the top of a layer counts as a folder. */
const folderOf = (path) => path.split("/").slice(0, 2).join("/");

const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

const passesIndex = (file, target) =>
  [file, target].every((path) => path.startsWith("features/")) &&
  folderOf(file) !== folderOf(target) &&
  target !== `${folderOf(target)}/index.ts`;

function isAllowed({ file, specifier, target, statement }) {
  if (SHARED.includes(file) || entersDemo(file, specifier, statement)) return false;
  if (leavesConsole(file, specifier) && !(file.startsWith(WEB) && /^(?:import|export) type /.test(statement)))
    return false;
  if (!target) return HOMES.every(([sdk, home]) => !sdk.test(specifier) || file.startsWith(home));
  return layerOf(target) >= layerOf(file) && !passesIndex(file, target);
}

/** `sources` holds the text of each file, by its path. */
const importsOf = (sources) =>
  Object.entries(sources).flatMap(([file, source]) =>
    [...source.matchAll(IMPORT)].map(([statement, specifier]) => {
      const target = specifier.startsWith(".") ? join(dirname(file), specifier) : undefined;
      return { file, specifier, target, statement };
    }),
  );

const findFaults = (sources) =>
  importsOf(sources)
    .filter((each) => !isAllowed(each))
    .map(({ file, specifier }) => `${file} imports ${specifier}`);

/** The imports that make up a cycle of folders, if there is one. The demo's command is the demo's own way in. */
function findCycle(sources) {
  const crossing = importsOf(sources).filter(
    ({ file, target }) => target && folderOf(file) !== folderOf(target) && !target.startsWith(DEMO),
  );
  const cleared = new Set();
  function follow(folder, path) {
    const start = path.findIndex(({ file }) => folderOf(file) === folder);
    if (start >= 0) return path.slice(start).map(({ file, target }) => `${file} imports ${target}`);
    if (cleared.has(folder)) return;
    cleared.add(folder);
    for (const step of crossing.filter(({ file }) => folderOf(file) === folder)) {
      const cycle = follow(folderOf(step.target), [...path, step]);
      if (cycle) return cycle;
    }
  }
  return crossing.map(({ file }) => follow(folderOf(file), [])).find(Boolean);
}

function findUnlisted(sources) {
  const list = /const LIST = \[([^\]]*)/.exec(sources[LIST])[1].match(/\w+/g);
  const folders = Object.keys(sources).flatMap((file) => /^features\/([^/]+)/.exec(file)?.[1] ?? []);
  return [...new Set(folders)].filter((folder) => !list.includes(folder));
}

const SOURCES = Object.fromEntries(
  LAYERS.flatMap((layer) => readdirSync(layer, { recursive: true }).map((name) => join(layer, name)))
    .filter((file) => /\.tsx?$/.test(file) && !/\/(?:\.next|generated)\/|next-env\.d\.ts$/.test(file))
    .map((file) => [file, readFileSync(file, "utf8")]),
);

test("imports run downward and through a feature's index, and SDKs, the console and the demo keep to themselves", () => {
  expect(Object.keys(SOURCES)).toContain("apps/bot/main.ts");
  expect(findFaults(SOURCES)).toEqual([]);
});

test("the folders form no cycle", () => {
  expect(findCycle(SOURCES)).toBeUndefined();
});

test("the spine and core read no feature's table", () => {
  const tables = ["calendars", "erasure", "memory", "recall", "retention", "review", "runners", "schedules", "tasks"]
    .flatMap((name) => readFileSync(`prisma/${name}.prisma`, "utf8").match(/(?<=^model )\w+/gm))
    .join("|");
  const reads = new RegExp(`(?:FROM|JOIN|INTO|UPDATE) "(?:${tables})"|\\bdb\\.(?:${tables})\\.`, "i");
  const readers = Object.keys(SOURCES).filter((file) => /^(?:core|workers)\//.test(file) && reads.test(SOURCES[file]));
  // It runs as an Event is stored, where no feature is at hand.
  expect(readers).toEqual(["core/people/bindings.ts"]);
});

test("every folder of features/ is in the list", () => {
  expect(findUnlisted(SOURCES)).toEqual([]);
});

test.each([
  ["core/a/a.ts", 'import type {\n  A,\n} from "../../workers/a.ts";'],
  ["policies/a.ts", 'export { a } from "../core/a.ts";'],
  ["core/a/a.ts", 'import { a } from "../../features/a/index.ts";'],
  ["workers/a/a.ts", 'import type { A } from "../../features/a/index.ts";'],
  ["features/a/a.ts", 'import { a } from "../../apps/bot/a.ts";'],
  ["features/a/a.ts", 'import type { B } from "../b/b.ts";'],
  ["features/a/a.ts", 'import { b } from "../b/c/index.ts";'],
  ["workers/a.ts", 'const a = await import("../apps/bot/a.ts");'],
  ["apps/bot/a.ts", 'import "../../test/support/a.ts";'],
  ["apps/bot/a.ts", 'import { Probot } from "probot";'],
  ["apps/web/ui/a.tsx", 'import { a, type B } from "../../../core/a.ts";'],
  [SHARED[0], 'import { z } from "zod";'],
  ["apps/web/ui/a.tsx", 'import { a } from "@/../bot/a.ts";'],
  ["apps/bot/a.ts", 'import { a } from "../web/a.ts";'],
  ["apps/bot/app.ts", 'const a = await import("../demo/a.ts");'],
  ["apps/bot/commands/demo.ts", 'import { a } from "../../demo/a.ts";'],
  ["workers/a.ts", 'import type { A } from "openai/resources";'],
])("finds the fault in %s: %s", (file, source) => {
  expect(findFaults({ [file]: source })).toHaveLength(1);
});

test.each(LAYERS)("finds a cycle of folders in %s, through types and though no file is on one", (layer) => {
  const cycle = findCycle({
    [`${layer}/a/one.ts`]: 'import { b } from "../b/one.ts";',
    [`${layer}/b/two.ts`]: 'import type { C } from "../c.ts";',
    [`${layer}/c.ts`]: 'const a = await import("./a/two.ts");',
  });
  expect(cycle).toHaveLength(3);
});

test("finds a feature that is imported and not listed", () => {
  const list = 'import { b } from "../../features/b/index.ts";\nconst LIST = [a];';
  expect(findUnlisted({ [LIST]: list, "features/a/index.ts": "", "features/b/b.ts": "" })).toEqual(["b"]);
});
