import { expect, test } from "vitest";
import { parsePullReference } from "../../features/review/pull-reference.ts";
import { admit } from "../../policies/admission.ts";
import { parsePolicy } from "../../policies/schema.ts";
import { commandIn } from "../support/features.ts";

const LINK = "https://github.com/acme/my_api/pull/42";
const RULES = "rules: [{ name: all, do: requests }]\n";

test.each([
  "review acme/my_api#42",
  "Review: acme/my\\_api#42, please",
  "`review acme/my_api#42`",
  `review ${LINK}.`,
  LINK,
  `<${LINK}/files?diff=split>`,
  `[this one](${LINK}#issuecomment-1)`,
])("%s asks for a review in a chat, and nowhere else", (ask) => {
  const { name, argument } = commandIn(ask, true);
  expect(name).toBe("review pull");
  expect(parsePullReference(argument)).toMatchObject({ repo: "acme/my_api", number: 42 });
  expect(commandIn(ask)).toBeUndefined();
});

test.each([
  "acme/api#42",
  `${LINK} is it merged?`,
  "review acme/api#42 for races",
  "review acme/api#99999999999",
  "https://github.com/acme/api/issues/42",
  "link?",
  "link me the docs",
  "start the migration",
  "pair with me",
])("%s is for the Router", (ask) => {
  expect(commandIn(ask, true)).toBeUndefined();
});

test.each([
  ["a first DM", {}, "", "unpaired"],
  ["a second within the hour", { lastHour: { ownCodes: 1 } }, "", "stranger"],
  ["one in a flood", { lastHour: { allCodes: 100 } }, "", "stranger"],
  ["a DM where pairing would give nothing", {}, "trust: { members: false }", "stranger"],
  ["a DM of someone barred", {}, "trust: { untrusted: [telegram:9] }", "stranger"],
  ["a mention in a group", { mayPair: false }, "", "stranger"],
  ["a press", { pressed: true, command: "stop" }, "", "stranger-press"],
  ["an eleventh press", { pressed: true, lastHour: { ownReplies: 10 } }, "", "stranger"],
  ["a code", { command: "start" }, "", "all"],
  ["an eleventh code", { command: "link", mayPair: false, lastHour: { ownReplies: 10 } }, "", "stranger"],
  ["a reply to a Session", { repliesToSession: true, mayPair: false }, "", "stranger"],
])("from a stranger, %s", (_, facts, policy, rule) => {
  const usual = { actor: ["telegram:9"], event: "message", addressed: true, mayPair: true };
  expect(admit(parsePolicy(RULES + policy), { ...usual, ...facts }).rule).toBe(rule);
});

test.each([
  ["{ place: 'slack:#a' }", "needs `repositories`"],
  ["{ place: 'slack:#a', repositories: api }", "acme/api"],
  ["{ place: 'slack:#a', repositories: acme/api, follow: { label: bug } }", "name the `event`"],
  ["{ place: 'slack:#a', follow: { event: ci } }", "name a `place`"],
])("the chat %s is refused", (chat, reason) => {
  expect(() => parsePolicy(`${RULES}chats: [${chat}]`)).toThrow(reason);
});
