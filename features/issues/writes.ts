import { z } from "zod";
import { closedAs } from "../../core/effects/done.ts";
import type { EffectContent } from "../../core/effects/effect.ts";
import { AFTER_REPORT, pin } from "../../core/journals/pins.ts";
import { personOf } from "../../core/people/accounts.ts";
import type { Place } from "../../core/places/places.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type Act, type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { awaitedWrite, confidence, listing, number, openPlace, repo, threadIn } from "../../workers/tools/context.ts";
import { LOGIN } from "./named.ts";

type Target = { repo?: string; number?: number };

type Change = { repo?: string; number: number; add: string[]; remove: string[] };

const MAX_TEXT_LENGTH = 60_000;

const words = z.array(z.string().trim().min(1).max(100)).max(20).default([]);
const text = z.string().trim().min(1).max(MAX_TEXT_LENGTH);
const target = async ({ repo: name }: Target, context: SessionContext) => (await openPlace(context, name)).place;

const write = async (context: SessionContext, where: Target, content: EffectContent) =>
  awaitedWrite(context, await threadIn(context, where), content);

/** GitHub would make a new label of any misspelt name. */
async function ownLabels(context: SessionContext, name: string | undefined, wanted: string[]): Promise<string[]> {
  if (wanted.length === 0) return [];
  const { forge, place } = await openPlace(context, name);
  const labels = (await forge.labels(place)).map((label) => label.name);
  return wanted.map((label) => {
    const own = labels.find((each) => each.toLowerCase() === label.toLowerCase());
    if (!own) throw new ToolError(`${place.name} has no label "${label}". It has: ${labels.join(", ") || "none"}.`);
    return own;
  });
}

const showChange = (what: string) => (args: Change, place: Place) =>
  [
    `Change the ${what} of ${place.name}#${args.number}`,
    ...args.add.map((name) => `add ${name}`),
    ...args.remove.map((name) => `remove ${name}`),
  ].join("\n");

type Close = {
  repo?: string;
  number: number;
  reason: "completed" | "not_planned" | "duplicate";
  duplicate_of?: number;
};

const closing = ({ reason, duplicate_of: original }: Close) =>
  ({ reason: original ? "duplicate" : reason, original }) as const;

const showClose = (args: Close, place: Place) => `Close ${place.name}#${args.number} as ${closedAs(closing(args))}`;

/** GitHub would report success, and keep the reason that it had. */
async function close(args: Close, context: SessionContext) {
  const { forge, place } = await openPlace(context, args.repo);
  const { state } = await forge.item(place, args.number);
  if (state !== "open") return `#${args.number} is ${state} already, so nothing was changed.`;
  if (args.duplicate_of === args.number) throw new ToolError("Nothing is a duplicate of itself.");
  if (args.duplicate_of) await forge.item(place, args.duplicate_of);
  return write(context, args, { kind: "state", state: "closed", ...closing(args) });
}

const showReopen = (args: { number: number }, place: Place) => `Reopen ${place.name}#${args.number}`;

type Lock = { repo?: string; number: number; unlock?: boolean };
const showLock = (args: Lock, place: Place) => `${args.unlock ? "Unlock" : "Lock"} ${place.name}#${args.number}`;

/** An App cannot comment in a locked conversation, so that of the Session itself is locked last. */
async function lock(args: Lock, context: SessionContext) {
  const content = { kind: "lock", isLocked: !args.unlock } as const;
  const thread = await threadIn(context, args);
  if (args.unlock || thread.id !== context.thread.id) return awaitedWrite(context, thread, content);
  context.journal.add(pin(AFTER_REPORT, content));
  return "It will be locked as soon as your report is posted.";
}

const choosing =
  <Args extends { number: number }>(show: (args: Args, place: Place) => string) =>
  (args: Args, place: Place, { thread }: SessionContext): Act => ({
    choice: show(args, place),
    isOwnThread: place.id === thread.placeId && args.number === thread.number,
  });

/** The closed list is the repository's own labels. */
export async function choosingLabels(args: Change, place: Place, context: SessionContext): Promise<Act> {
  const add = await ownLabels(context, args.repo, args.add);
  const remove = await ownLabels(context, args.repo, args.remove);
  return choosing(showChange("labels"))({ number: args.number, add, remove }, place, context);
}

/** The closed list is the people who are trusted there, and the author. Any other name could be a stranger's message. */
async function choosingAssignees(args: Change, place: Place, context: SessionContext): Promise<Act> {
  const { services, session } = context;
  const { forge } = await openPlace(context, args.repo);
  const { author } = await forge.item(place, args.number);
  const { accounts } = await personOf(services.store.db, session.requester ?? "");
  async function describe(login: string): Promise<string | undefined> {
    const actor = `${place.channel}:${login.toLowerCase()}`;
    if (accounts.includes(actor)) return `${login} (who wrote to you)`;
    if (!LOGIN.test(login)) return;
    if ((await trustOf(services, actor, place)) !== "stranger") return login;
    return login.toLowerCase() === author.toLowerCase() ? "its author" : undefined;
  }
  const [add, remove] = [await Promise.all(args.add.map(describe)), await Promise.all(args.remove.map(describe))];
  if (!add.every((each) => each !== undefined) || !remove.every((each) => each !== undefined)) return "words";
  return choosing(showChange("assignees"))({ number: args.number, add, remove }, place, context);
}

const change = z
  .object({ number, add: words, remove: words, repo, confidence })
  .refine(({ add, remove }) => add.length + remove.length > 0, "Name something to add or remove.");

export const issueWriteTools = [
  tool({
    name: "list_labels",
    description: "Lists a repository's labels.",
    args: z.object({ repo }),
    async run({ repo: name }, context) {
      const { forge, place } = await openPlace(context, name);
      const rows = (await forge.labels(place)).map((label) =>
        [label.name, label.description].filter(Boolean).join(": "),
      );
      return listing(rows, 300, "There are none.");
    },
  }),

  tool({
    name: "open_issue",
    doing: "Opening an issue",
    radius: "write",
    description: "Opens a new issue.",
    args: z.object({ title: z.string().trim().min(1).max(256), body: text, labels: words, repo, confidence }),
    target,
    show: ({ title, body, labels }, place) =>
      `Open an issue in ${place.name}\nTitle: ${title}\nLabels: ${labels.join(", ") || "none"}\n\n${body}`,
    async run(args, context) {
      const labels = await ownLabels(context, args.repo, args.labels);
      return write(context, args, { kind: "issue", title: args.title, text: args.body, labels });
    },
  }),

  tool({
    name: "comment_on_issue",
    radius: "write",
    description: "Comments on an issue or a pull request other than this Thread.",
    args: z.object({ number, text, repo, confidence }),
    target,
    show: (args, place) => `Comment on ${place.name}#${args.number}\n\n${args.text}`,
    run: (args, context) => write(context, args, { kind: "message", text: args.text }),
  }),

  tool({
    name: "label_issue",
    radius: "write",
    description: "Adds or removes labels, from the repository's own, on an issue or a pull request.",
    args: change,
    target,
    show: showChange("labels"),
    whenExposed: choosingLabels,
    run: async (args, context) =>
      write(context, args, { kind: "label", add: await ownLabels(context, args.repo, args.add), remove: args.remove }),
  }),

  tool({
    name: "assign_issue",
    radius: "write",
    description: "Adds or removes assignees, by login, on an issue or a pull request.",
    args: change,
    target,
    show: showChange("assignees"),
    whenExposed: choosingAssignees,
    run: (args, context) => write(context, args, { kind: "assign", add: args.add, remove: args.remove }),
  }),

  tool({
    name: "close_issue",
    radius: "write",
    description: "Closes an issue, or a pull request without merging it.",
    args: z.object({
      number,
      reason: z.enum(["completed", "not_planned", "duplicate"]).default("completed"),
      duplicate_of: number.optional(),
      repo,
      confidence,
    }),
    target,
    show: showClose,
    whenExposed: choosing(showClose),
    run: close,
  }),

  tool({
    name: "reopen_issue",
    isRare: true,
    radius: "write",
    description: "Reopens an issue or a pull request.",
    args: z.object({ number, repo, confidence }),
    target,
    show: showReopen,
    whenExposed: choosing(showReopen),
    run: (args, context) => write(context, args, { kind: "state", state: "open" }),
  }),
  tool({
    name: "lock_issue",
    isRare: true,
    radius: "write",
    isUsable: ({ session }) => !session.parentId,
    description: "Locks an issue or a pull request, so that only collaborators can comment, or unlocks it.",
    args: z.object({ number, unlock: z.boolean().optional(), repo, confidence }),
    target,
    show: showLock,
    whenExposed: choosing(showLock),
    run: lock,
  }),
];
