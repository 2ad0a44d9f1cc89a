import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parseActor } from "../../apps/bot/channels/accounts.ts";
import { CHANNELS } from "../../apps/bot/channels/index.ts";

const HOME = "apps/bot/channels";
const NAMES = CHANNELS.map(({ name }) => name);

const SOURCES = ["apps/bot", "apps/runner", "apps/web", "features", "workers", "core", "policies", "scripts"]
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((file) => /\.tsx?$/.test(file) && !/\/(?:\.next|generated)\//.test(file));

const read = (file) => readFileSync(file, "utf8");

/** The files that may name a Channel from outside its folder. */
const MAY_NAME = {
  // The pages that create its App or sign in with it, and how a policy writes a repository.
  github: /setup\/github|sign-in|^policies\/(?:chats|sensors)\.ts/,
  // Tokens are core's own, and so is the prefix of their actors.
  api: /^core\/people\/actors\.ts/,
  // There the word is a kind of link.
  email: /^core\/links\//,
};

/** As a whole string, as the start of an id that is built or matched, or as a member of something. */
const naming = (name) =>
  new RegExp(`["']${name}:?["']|\`${name}:\\$|[\\^|(:!]${name}:[[)(\\\\/]|\\b(?:all|channels)\\.${name}\\b`);

const namesIn = (file, source) =>
  NAMES.filter((name) => !file.startsWith(`${HOME}/${name}/`) && !MAY_NAME[name]?.test(file))
    .filter((name) => naming(name).test(source.replace(/^\s*(?:\/\/|\/?\*).*|(?:Pick|Omit)<[^>]*>/gm, "")))
    .map((name) => `${file} names ${name}`);

test("the list has each folder", () => {
  const folders = readdirSync(HOME, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(NAMES.toSorted()).toEqual(folders.map(({ name }) => name).sort());
});

test("no code outside a Channel's folder compares or lists its name", () => {
  expect(SOURCES).toContain("core/services.ts");
  expect(SOURCES.flatMap((file) => namesIn(file, read(file)))).toEqual([]);
});

test.each([
  'if (place.channel === "slack") return;',
  "sql`WHERE name IN ('model', 'telegram')`",
  'actor.startsWith("api:")',
  "const id = `github:${login}`;",
  "const LOGIN = /^(?:x|slack:[uw]\\w+)$/;",
  "<Card connection={all.telegram} />",
])("finds the name in %s", (source) => {
  expect(namesIn("core/a.ts", source)).toHaveLength(1);
});

test("a Channel that is off loads neither its code nor its libraries", () => {
  const importsOf = (file) => [...read(file).matchAll(/^import (?!type )[^;"]*"([^"]+)"/gm)].map(([, path]) => path);
  const loaded = new Set(
    ["server", "watchdog", "commands/start", "doctor/examine"].map((name) => `apps/bot/${name}.ts`),
  );
  for (const file of loaded)
    for (const path of importsOf(file)) if (path.startsWith(".")) loaded.add(join(dirname(file), path));
  const librariesOf = (files) => files.flatMap(importsOf).filter((path) => !/^(?:\.|node:)/.test(path));
  const isOwn = (file) => file.startsWith(`${HOME}/`);
  const shared = librariesOf(SOURCES.filter((file) => !isOwn(file)));

  expect(loaded).toContain(`${HOME}/index.ts`);
  expect([...loaded].filter((file) => isOwn(file) && /\/(?:channel|doctor|pager)\.ts$/.test(file))).toEqual([]);
  expect(librariesOf([...loaded].filter(isOwn)).filter((library) => !shared.includes(library))).toEqual([]);
});

test.each(CHANNELS.filter(({ form }) => form))("$name's form, settings and page agree", ({ name, form, settings }) => {
  expect(Object.keys(settings.shape)).toEqual(expect.arrayContaining(Object.keys(form.fields)));
  expect(Object.values(form.fields).some(({ isSwitch }) => isSwitch)).toBe(true);
  expect(existsSync(`docs/${name}.md`)).toBe(true);
});

test("an account is read as people type it", () => {
  const typed = [" @Ada ", "github:@ada", "github:ada.7", "Slack:U0ADA", "telegram:1001"];
  expect(typed.map(parseActor)).toEqual(["github:ada", "github:ada", "github:ada.7", "slack:u0ada", "telegram:1001"]);
  for (const wrong of ["", "slack:ada", "slack:@U0ADA", "telegram:@ada", "api:admin", "github:*", "irc:ada"])
    expect(() => parseActor(wrong)).toThrow("is not an account. Write github:ada, slack:U0ADA");
});
