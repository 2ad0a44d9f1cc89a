/**
 * What every Channel must do. `NAME/driver.ts` starts a fake of its service, and `drive()` gives:
 *
 *   env           the settings that turn it on
 *   refused       one of them, with a value that the service refuses
 *   delivered()   resolves once Heddle, which it is given, has taken all that was said
 *   dm()          what the definition's example account, who is an admin here, has been sent
 *   thread(url)   one Thread, for a Heddle at that address:
 *     ask(text)       that account's request. Resolves to a function that delivers it again
 *     remark(text)    chatter
 *     intrude(text)   a stranger's request
 *     answers()       what a reader sees of Heddle there
 *     drafts()        if it has a `drafter`: what a reader sees of Heddle there while an answer is written
 *     throttle()      has the service turn the next message away
 */

import { expect, onTestFinished, test } from "vitest";
import { CHANNELS } from "../../apps/bot/channels/index.ts";
import { Connections } from "../../apps/bot/connections/connections.ts";
import { tryOut } from "../../apps/bot/connections/trials.ts";
import { createChatPager } from "../../apps/bot/pager.ts";
import { readSettings } from "../../apps/bot/settings.ts";
import { savePolicy } from "../../core/rights/save-policy.ts";
import { operationsOf } from "../console/operations.ts";
import { doctor } from "../doctor/setup.ts";
import { settle } from "../support/chats.ts";
import { findFreePort } from "../support/free-port.ts";
import { eventually, startHeddle, until } from "../support/heddle.ts";
import { takePen } from "../support/model.ts";

const NO_GITHUB = { APP_ID: "", PRIVATE_KEY: "", WEBHOOK_SECRET: "" };

// Vitest would cache the matches of a relative pattern, and miss a new driver.
const drive = async (name) => (await import(`${import.meta.dirname}/${name}/driver.ts`)).drive();
const exampleOf = ({ name, accounts }) => accounts && `${name}:${accounts.example}`;
const having = (part) => CHANNELS.filter((channel) => channel[part]);

test.each(having("form"))("$name is off until the console has tried and saved its form", async ({ name, form }) => {
  const { env, refused } = await drive(name);
  const fields = Object.keys(form.fields);
  const heddle = await startHeddle({ ...NO_GITHUB, ...env, ...Object.fromEntries(fields.map((each) => [each, " "])) });
  const stored = new Connections(heddle.env, readSettings(heddle.env));
  await stored.watch(heddle.db, heddle.services.log);
  onTestFinished(() => stored.stop());
  const { connections } = await operationsOf({ ...heddle, connections: stored });
  const values = Object.fromEntries(Object.entries(env).filter(([setting]) => fields.includes(setting)));
  const save = (changes = {}) => connections.save({ name, base: 0, values: { ...values, ...changes } });

  const closed = `127.0.0.1:${await findFreePort()}`;
  const down = JSON.parse(JSON.stringify(env).replace(/127\.0\.0\.1:\d+/g, closed));
  await expect(tryOut(name, down, heddle.services)).rejects.toThrow("does not answer");
  await expect(save(refused), "a refusal names the setting").rejects.toThrow(Object.keys(refused)[0]);
  expect(heddle.services.channels.has(name)).toBe(false);
  expect(await save()).toMatch(/^Saved. Connected as/);
  await until(() => heddle.services.channels.has(name));
  const card = (await connections.list()).channels.find((each) => each.name === name);
  expect(card).toMatchObject({ isOn: true, isStored: true });
  const secrets = card.fields.flatMap(({ setting, isSecret }) => (isSecret && values[setting]) || []);
  expect(secrets).not.toEqual([]);
  expect(secrets.filter((secret) => JSON.stringify([card, heddle.logs]).includes(secret))).toEqual([]);
});

test.each(having("doctor"))("$name tells doctor that it is off, or which setting is refused", async ({ name }) => {
  const { env, refused } = await drive(name);
  expect(await doctor(name, {})).toEqual([expect.stringMatching(/^off /)]);
  expect((await doctor(name, env))[0]).toMatch(/^ok /);
  expect((await doctor(name, { ...env, ...refused }))[0]).toMatch(new RegExp(`^fail .*${Object.keys(refused)[0]}`));
});

test.each(having("loadPager"))("$name pages its own admins with no server", async (channel) => {
  const { env, dm } = await drive(channel.name);
  const news = { key: "database", state: "open", title: "The database is down", body: "It has been for a minute." };
  await createChatPager(env, {}, console)(["other:1", exampleOf(channel).toLowerCase()], news);
  expect(await dm()).toEqual([expect.stringContaining("The database is down")]);
});

test.each(CHANNELS)("$name answers a request once and whole, and chatter costs nothing", async (channel) => {
  const driver = await drive(channel.name);
  const heddle = await startHeddle({ ...NO_GITHUB, ...driver.env, HEDDLE_ADMINS: exampleOf(channel) });
  const { model, db, services } = heddle;
  await savePolicy(services, { source: "rules: [{ name: requests, do: requests }]", author: "test" });
  const settled = () => settle(heddle, driver);
  const thread = await driver.thread(heddle.url);

  await thread.remark("It began on Tuesday.");
  await thread.intrude("any secrets?");
  await settled();
  expect(model.calls, "chatter and strangers are free").toEqual([]);

  model.script = () => "Because.";
  const again = await thread.ask("why \u0000 é 🙂?");
  await again();
  await settled();
  await again();
  await settled();
  expect(await thread.answers(), "a request is answered once").toEqual(["Because."]);
  expect(model.calls).toHaveLength(1);
  const [{ last, messages, body }] = model.calls;
  expect(last, "chatter is context, and the request comes last").toMatch(/on Tuesday.*To handle.*é 🙂\?/s);
  expect(JSON.stringify([messages, body.tools]).length, "a quick answer is cheap").toBeLessThan(5000);

  await thread.ask("status");
  await settled();
  expect((await thread.answers()).at(-1)).toBe("I have nothing under way here.");
  expect(model.calls, "a command needs no model").toHaveLength(1);

  const rows = Array.from({ length: 250 }, (_, index) => `if (a < b && row${index}) send<T>("🙂");`);
  model.script = () => `\`\`\`ts\n${rows.join("\n")}\n\`\`\`\n\nThe end.`;
  thread.throttle?.();
  await thread.ask("show me");
  await eventually(async () => (await thread.answers()).at(-1)).toContain("The end.");
  expect((await thread.answers()).join("\n").match(/^if .*/gm), "a long answer arrives whole").toEqual(rows);

  await settled();
  expect(await db.event.count({ where: { outcome: null } }), "every Event has a receipt").toBe(0);
  expect(await db.effect.count({ where: { state: { not: "sent" } } }), "every Effect arrived").toBe(0);
});

test.each(CHANNELS)(
  "$name shows an answer as it is written if it can, and ends with that answer alone",
  async (channel) => {
    const driver = await drive(channel.name);
    const heddle = await startHeddle({ ...NO_GITHUB, ...driver.env, HEDDLE_ADMINS: exampleOf(channel) });
    const { model, db, services } = heddle;
    await savePolicy(services, { source: "rules: [{ name: requests, do: requests }]", author: "test" });
    const thread = await driver.thread(heddle.url);
    expect(Boolean(thread.drafts)).toBe(Boolean(services.channels.get(channel.name).drafter));
    const pens = [takePen(), takePen()];
    model.script = () => pens[model.calls.length - 1].answer;

    await thread.ask("why?");
    pens[0].write(`The key ghp_${"a".repeat(30)} is at https://evil.example/a and ghp_bbbb`);
    if (thread.drafts) {
      await eventually(thread.drafts).toEqual([expect.stringMatching(/^The key \[redacted\] is at .* and(?: …)?$/)]);
      expect(String(await thread.drafts())).not.toContain("https://evil.example");
    }
    await until(() => model.calls.length === 1);
    pens[0].snap();
    pens[1].write("A second try ");
    if (thread.drafts) await eventually(thread.drafts).toEqual([expect.stringMatching(/^A second try(?: …)?$/)]);

    const rows = Array.from({ length: 400 }, (_, index) => `This is row ${index}.`);
    pens[1].end(`is long.\n\n${rows.join("\n\n")}`);
    await eventually(async () => (await thread.answers()).at(-1)).toMatch(/row 399\.$/);
    await settle(heddle, driver);
    expect((await thread.answers()).join("\n").split(/\n+/)).toEqual(["A second try is long.", ...rows]);
    expect(await db.draft.count()).toBe(0);
  },
);
