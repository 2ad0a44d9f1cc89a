import { z } from "zod";
import type { Fault } from "./document.ts";
import {
  createTextCheck,
  matchesName,
  matchesPath,
  matchesText,
  names,
  oneOrMore,
  paths,
  patternWithChannel,
  texts,
} from "./patterns.ts";
import { BUILT_IN_RULES } from "./reasons.ts";

const eventKind = z.enum([
  "message",
  "edit",
  "deletion",
  "opened",
  "closed",
  "reopened",
  "labeled",
  "revision",
  "review",
  "push",
  "release",
  "ci",
  "schedule",
  "sensor",
  "installation",
  "other",
]);
const threadKind = z.enum(["issue", "pull", "review_thread", "discussion", "branch", "repository", "thread", "chat"]);

export const conditionSchema = z
  .strictObject({
    channel: names.describe(
      "The Channel, such as `github`, `slack`, `telegram`, `discord`, `email`, `api` or a plugin's.",
    ),
    place: oneOrMore(patternWithChannel).describe(
      "The repository or chat, such as `github:acme/*`, `slack:#general` or `telegram:chat:-100123`.",
    ),
    thread: oneOrMore(threadKind).describe("The kind of Thread."),
    event: oneOrMore(eventKind).describe("The kind of Event. A `revision` is a pull request's new head."),
    actor: oneOrMore(patternWithChannel).describe(
      "Who did it, or any account linked to theirs: `github:ada`, `slack:U0ADA`, `telegram:1001`.",
    ),
    label: names.describe("Any label of the issue or pull request."),
    path: paths.describe("Any file that the push, pull request or review comment concerns."),
    text: texts.describe("Words to find in the text, in any case, or `/a regular expression/i`."),
    conclusion: names.describe("How a CI run or a review came out, such as `failure`, `success` or `approved`."),
    draft: z.boolean().describe("Whether the revision is a draft's."),
    opened_by_bot: z.boolean().describe("Whether a bot opened the revision's pull request."),
  })
  .partial()
  .meta({
    title: "condition",
    description: "A test of an Event. Every field must match. In a list, any one value is enough.",
  });

export const ruleSchema = z
  .strictObject({
    name: z
      .string()
      .regex(/^[\w-]{1,60}$/, "use letters, digits and hyphens")
      .refine((name) => !Object.hasOwn(BUILT_IN_RULES, name), "a built-in rule has this name")
      .describe("The name that receipts show: up to 60 letters, digits and hyphens."),
    when: conditionSchema.default({}).describe("The Events that the rule is for. Default: all."),
    do: z
      .enum(["ignore", "requests", "candidate", "start"])
      .describe(
        "`ignore` does nothing. `requests` acts when a trusted person asks. `candidate` also shows their other messages to the Router. `start` also starts `role`.",
      ),
    role: z.string().optional().describe("The Role that `start` starts."),
    guidance: z.string().max(4000).optional().describe("When the Router should speak up, or the started Role's brief."),
    strangers: z.boolean().default(false).describe("Whether strangers are answered too. They get read-only answers."),
  })
  .superRefine((rule, context) => {
    const complain = (message: string) => context.addIssue({ code: "custom", path: ["do"], message });
    if (rule.do === "start" && !rule.role) complain("`start` needs a `role`");
    if (rule.do !== "start" && rule.role) complain("only `start` takes a `role`");
    if (rule.do === "candidate" && !rule.guidance) complain("`candidate` needs `guidance` on when to speak up");
    if (rule.do === "start" && !rule.when.event) complain("`start` needs an `event` under `when`");
  });

export type Rule = z.infer<typeof ruleSchema>;
export type Condition = z.infer<typeof conditionSchema>;

/** Of all the conditions of one file. */
export function faultsOfTexts(conditions: { path: Fault["path"]; when: Condition }[], isStored = false): Fault[] {
  const check = createTextCheck(isStored);
  return conditions.flatMap(({ path, when: { text = [] } }) =>
    text.flatMap((each, index) => {
      const message = check(each);
      return message ? { path: [...path, "text", ...(text.length > 1 ? [index] : [])], message } : [];
    }),
  );
}

/** What a condition can ask about an Event. */
export type Subject = {
  channel: string;
  /** Every name of the Place, and every linked account of the actor. */
  place: string[];
  actor: string[];
  thread: z.infer<typeof threadKind>;
  event: z.infer<typeof eventKind>;
  text: string;
  labels?: string[];
  paths?: string[];
  conclusion?: string;
  draft?: boolean;
  openedByBot?: boolean;
};

export function matches(when: Condition, subject: Subject): boolean {
  const { channel, place, thread, event, actor, label, path, text, conclusion, draft, opened_by_bot: byBot } = when;
  return (
    (!event || event.includes(subject.event)) &&
    (!thread || thread.includes(subject.thread)) &&
    (draft === undefined || draft === (subject.draft ?? false)) &&
    (byBot === undefined || byBot === (subject.openedByBot ?? false)) &&
    (!channel || matchesName(channel, [subject.channel])) &&
    (!place || matchesName(place, subject.place)) &&
    (!actor || matchesName(actor, subject.actor)) &&
    (!conclusion || matchesName(conclusion, subject.conclusion ? [subject.conclusion] : [])) &&
    (!label || matchesName(label, subject.labels ?? [])) &&
    (!path || matchesPath(path, subject.paths ?? [])) &&
    (!text || matchesText(text, [subject.text]))
  );
}
