import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { parse } from "dotenv";
import { assert, expect, test } from "vitest";
import { readSettings as readGitHub } from "../../apps/bot/channels/github/settings.ts";
import { readSettings as readSlack } from "../../apps/bot/channels/slack/settings.ts";
import { readSettings as readTelegram } from "../../apps/bot/channels/telegram/settings.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { createEmbedder } from "../../core/models/embeddings.ts";
import { readModelSettings, readTranscriptionSettings } from "../../core/models/settings.ts";
import { readWatchSettings } from "../../features/watchdog/settings.ts";
import { blocks, faultsIn, nodesOf, shellCommands } from "./pages.ts";

const SETTING = /\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)*\b/g;

const listed = new Set(
  nodesOf("tableRow").flatMap(({ page, children: [first] }) =>
    page === "docs/reference.md" ? first.children.map(({ value }) => value) : [],
  ),
);

/** The reference lists the settings of one tier of the first server, and of one sensor. */
function checkName(name) {
  const asListed = name
    .replace(/^HEDDLE_(?:FALLBACK_)?(?:FAST|STRONG)_/, "HEDDLE_STRONG_")
    .replace(/^HEDDLE_FALLBACK_/, "OPENAI_")
    .replace(/^HEDDLE_SENSOR_\w+_SECRET$/, "HEDDLE_SENSOR_NAME_SECRET");
  assert(listed.has(asListed), `there is no setting ${name} in the reference`);
}

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });

/** As a start reads them. An example cannot hold a real key, and may leave a value to the reader with "…". */
function checkEnv(text) {
  const { PRIVATE_KEY, PRIVATE_KEY_PATH, ...given } = parse(text.replace(/=\S*…/g, "=1"));
  const key = { APP_ID: "1", PRIVATE_KEY: privateKey.export({ type: "pkcs8", format: "pem" }) };
  const env = { ...((PRIVATE_KEY ?? PRIVATE_KEY_PATH) && key), ...given };
  for (const name of Object.keys(env)) checkName(name);
  for (const read of [readSettings, readWatchSettings, readGitHub, readSlack, readTelegram]) read(env);
  const { fast } = readModelSettings(env) ?? {};
  readModelSettings(env, "fallback");
  createEmbedder(env, fast);
  if (fast) readTranscriptionSettings(env, fast);
}

test("every .env example names settings, with values that a start takes", async () => {
  const isEnv = ({ value }) => /^(?:\s*(?:#.*|[A-Z_]+=(?:"[^"]*"|[^\s"$]*))\s*?(?:#.*)?(?:\n|$))+$/.test(value);
  expect(await faultsIn(blocks("sh", "dotenv").filter(isEnv), ({ value }) => checkEnv(value))).toEqual([]);
  expect(() => checkEnv("HEDDLE_STRONG_MODLE=a")).toThrow("no setting");
  expect(() => checkEnv("HEDDLE_ADMINS=ada")).toThrow("cannot hold");
});

test("every other setting of Heddle's that a page names exists", async () => {
  const texts = [...nodesOf("inlineCode"), ...shellCommands.map(({ words, at }) => ({ value: words.join(" "), at }))];
  const named = texts.flatMap(({ value, at }) =>
    (value.match(SETTING) ?? [])
      .filter((name) => /^(?:HEDDLE|OPENAI|GITHUB|SLACK|TELEGRAM|DISCORD)_/.test(name))
      .map((name) => ({ name, at })),
  );
  expect(await faultsIn(named, ({ name }) => checkName(name))).toEqual([]);
});

test("the reference lists every setting of Heddle's own that the source names", async () => {
  const named = ["apps/bot", "apps/runner", "features", "workers", "core"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((path) => path.endsWith(".ts"))
    .flatMap((at) => (readFileSync(at, "utf8").match(/\bHEDDLE_\w*[A-Z]\b/g) ?? []).map((name) => ({ name, at })));
  expect(await faultsIn(named, ({ name }) => checkName(name))).toEqual([]);
});
