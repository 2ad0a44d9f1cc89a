import type { Data } from "@/server/types.ts";
import { type Field, field, isValues, listOf, textOf, type Values } from "../forms/values.ts";

export type List = {
  key: string;
  title: string;
  description: string;
  noun: string;
  fields: Field[];
  fresh: Values;
  describe: (entry: Values) => [name: string, sentence: string];
};

const EVENTS = "message edit opened closed reopened labeled revision review push ci schedule sensor".split(" ");

const DEEDS: Record<string, string> = {
  requests: "Act when addressed",
  ignore: "Ignore it",
  candidate: "Let the Router judge whether to speak up",
  start: "Start a Role",
};

const RIGHTS: Record<string, string> = { allow: "Allow", approve: "Ask for an Approval", deny: "Deny" };

const some = (key: string, label: string, placeholder: string, options?: string[]) =>
  field.some(key, label, { placeholder, options, half: true });

const any = (value: unknown) => listOf(value).join(" or ");

/** Each of these keys that the entry has, after its words. */
const clauses = (entry: Values, words: Record<string, string>) =>
  Object.entries(words).flatMap(([key, before]) => (entry[key] === undefined ? [] : `${before} ${any(entry[key])}`));

function describeRule(rule: Values): [string, string] {
  const tests = Object.entries(isValues(rule.when) ? rule.when : {}).map(([key, value]) => {
    const name = key.replaceAll("_", " ");
    return typeof value === "boolean" ? `it is ${value ? "" : "not "}${name}` : `${name} is ${any(value)}`;
  });
  const deed = rule.do === "start" ? `Start ${textOf(rule.role)}` : (DEEDS[textOf(rule.do)] ?? textOf(rule.do));
  const when = tests.length > 0 ? `when ${tests.join(" and ")}` : "whatever the Event";
  return [textOf(rule.name), `${deed}${rule.strangers === true ? ", for strangers too" : ""}, ${when}.`];
}

function describeGrant(grant: Values): [string, string] {
  const words = {
    place: "in",
    from: "asked for from",
    actor: "by",
    role: "as",
    for: "lent to",
    approvers: "decided by",
  };
  const lifted = grant.exposed ? ["even after a stranger's words"] : [];
  const said = [RIGHTS[textOf(grant.do)], ...clauses(grant, words), ...lifted];
  return [listOf(grant.tools).join(", "), `${said.join(", ")}.`];
}

export const listsOf = ({ roles, tools }: Data<"policy.get">): List[] => [
  {
    key: "rules",
    title: "Rules",
    description: "The first that matches an Event decides. One that matches none is ignored.",
    noun: "rule",
    fresh: { do: "ignore" },
    describe: describeRule,
    fields: [
      field.text("name", "Name", { required: true, help: "Receipts show it. Use letters, digits and hyphens." }),
      some("when.place", "In these repositories or chats", "Any, or such as github:acme/*"),
      some("when.event", "For these kinds of Event", "Any", EVENTS),
      some("when.actor", "From these people", "Anyone"),
      some("when.label", "With one of these labels", "Any"),
      some("when.path", "Touching these files", "Any"),
      { ...some("when.text", "With these words", "Any"), hasCommas: true },
      field.select("do", "Heddle is to", { options: DEEDS, half: true }),
      field.select("role", "The Role to start", { options: roles, placeholder: "None", half: true }),
      field.long("guidance", "Guidance", { help: "When the Router should speak up, or the Role's brief." }),
      field.switch("strangers", "Answer strangers too", { help: "They get answers from public knowledge." }),
    ],
  },
  {
    key: "grants",
    title: "Grants",
    description:
      "Without one, a write takes the asker's own write access. Any denial wins, and else the first that fits.",
    noun: "grant",
    fresh: { do: "approve" },
    describe: describeGrant,
    fields: [
      some("tools", "Tools", "close_issue", tools),
      field.select("do", "Heddle is to", { options: RIGHTS, half: true }),
      some("place", "Acting in", "Anywhere"),
      some("from", "Asked for from", "Anywhere"),
      some("actor", "Asked for by", "Anyone"),
      some("role", "As these Roles", "Any", roles),
      some("for", "Lend the right to", "Nobody", ["trusted", "strangers", "unasked"]),
      field.select("approvers", "Who approves", {
        options: ["requester", "admins"],
        placeholder: "As usual",
        half: true,
      }),
      field.switch("exposed", "Even when the work has read a stranger's words"),
    ],
  },
  {
    key: "chats",
    title: "Chats",
    description: "Give a chat its own repositories, so that nobody need name them there.",
    noun: "chat",
    fresh: {},
    describe: (chat) => [
      listOf(chat.place).join(", "),
      [chat.repositories && `About ${listOf(chat.repositories).join(", ")}.`, chat.follow && "It follows Events."]
        .filter(Boolean)
        .join(" "),
    ],
    fields: [some("place", "The chat", "slack:#api"), some("repositories", "Its repositories", "acme/api")],
  },
];
