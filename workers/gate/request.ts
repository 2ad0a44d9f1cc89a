import { type Approval, covering, DENIED, whoDecides } from "../../core/approvals/approvals.ts";
import { postCards } from "../../core/approvals/cards.ts";
import type { Prisma } from "../../core/database/generated/client.ts";
import { createId } from "../../core/ids.ts";
import { pin } from "../../core/journals/pins.ts";
import { directThreads } from "../../core/messages/direct.ts";
import { listAdmins } from "../../core/rights/trust.ts";
import { codeBlock, paragraphs } from "../../core/text.ts";
import { fromNow, HOUR_MS, showTime } from "../../core/time.ts";
import type { Call, Verdict } from "../../policies/grants.ts";
import { awaitedIn } from "../agent/moves.ts";
import { DeniedError, type ToolResult } from "../agent/tool.ts";
import { kindOf } from "../feature/kind.ts";
import type { SessionContext } from "../feature/session-tool.ts";
import type { Action } from "./weigh.ts";

// An action that needs an Approval is first only noted in the journal. It is put to a person once its answer has no
// more calls, so that one Approval can cover them all, and nothing is added to one that somebody may be reading.

type Noted = Pick<Approval, "id" | "tool" | "shown" | "hash" | "reason" | "decider" | "adminsDecide"> & {
  args: Prisma.InputJsonObject;
  grant?: Prisma.InputJsonObject;
  until: string;
};

const NOTED = "approval";
const MAX_PER_SESSION = 20;
const MAX_ACTIONS = 10;
/** A longer diff goes as a file. */
const MAX_DIFF_LENGTH = 6000;

/** No wider than the call that it is for: this tool, there, asked for from here, by people of this standing. */
const grantFor = ({ tool, place, from, rights, role, actor }: Call) => ({
  tools: tool,
  place: place[0],
  from: from[0],
  role,
  // A right that was lent stays with the one person.
  actor: rights === "writers" ? undefined : actor[0],
  for: rights,
  do: "allow",
  min_confidence: 0,
});

/** The call for an Approval's first action awaits its id, and each further one that id and its place. */
export function parseAwaited(awaited: string): { id: string; index: number } {
  const [id = "", index = 0] = awaited.split(".");
  return { id, index: Number(index) };
}

/** Those that are awaited, and have not been put to anyone yet. */
async function notedActions({ services, journal }: SessionContext): Promise<Noted[]> {
  const awaited = awaitedIn(journal.run).map(({ id }) => parseAwaited(id).id);
  const noted = journal.run
    .flatMap((step) => (step.kind === "pin" && step.name === NOTED ? (step.value as Noted) : []))
    .filter(({ id }) => awaited.includes(id));
  if (noted.length === 0) return [];
  const asked = await services.store.db.approval.findMany({ where: { id: { in: awaited } }, select: { id: true } });
  return noted.filter(({ id }) => !asked.some((approval) => approval.id === id));
}

/** Asking again with more confidence, or through a child, gets round neither a denial nor a wait. */
export async function refuseIfAsked(context: SessionContext, { hash }: Action): Promise<void> {
  const { db } = context.services.store;
  const { threadId, rootId } = context.session;
  const family = await db.session.findMany({ where: { threadId, rootId }, select: { id: true } });
  const same = await db.approval.findFirst({
    where: {
      sessionId: { in: family.map(({ id }) => id) },
      state: { in: ["denied", "pending", "approved"] },
      ...covering(hash),
    },
  });
  if (same?.state === "denied") throw new DeniedError(DENIED);
  if (same || (await notedActions(context)).some((noted) => noted.hash === hash))
    throw new DeniedError("This very action is already waiting for its Approval.");
}

export async function requestApproval(
  context: SessionContext,
  { shown, hash, call, args }: Action,
  verdict: Verdict & { do: "approve" },
): Promise<ToolResult> {
  const { services, session, journal } = context;
  const decider = verdict.deciders.includes("requester") ? session.requester : null;
  const adminsDecide = verdict.deciders.includes("admins");
  const grant = verdict.waivable ? grantFor(call) : undefined;
  const noted = await notedActions(context);
  const asked = await services.store.db.approval.count({ where: { sessionId: session.id } });
  if (asked + new Set(noted.map(({ id }) => id)).size >= MAX_PER_SESSION)
    throw new DeniedError("You have asked for too many Approvals. Report what is left to do.");

  // "Always allow" is for one tool, so an action that offers it stands alone.
  const like = noted.findLast(
    (each) => !grant && !each.grant && each.decider === decider && each.adminsDecide === adminsDecide,
  );
  const index = noted.filter(({ id }) => id === like?.id).length % MAX_ACTIONS;
  const id = like && index > 0 ? like.id : createId("approval");
  const until = fromNow(services.live.policy.approvals.expire_hours * HOUR_MS).toISOString();
  const action = { tool: call.tool, args: args as Prisma.InputJsonObject, shown, hash };
  journal.add(
    pin(NOTED, { id, ...action, reason: verdict.reason, decider, adminsDecide, grant, until } satisfies Noted),
  );
  return {
    text: "It needs an Approval, which has been asked for. You will be told the outcome.",
    awaits: { id: index > 0 ? `${id}.${index}` : id, until },
  };
}

/** Stores an Approval for the actions that were noted under its id, and shows it to those who may decide. */
export async function putToDeciders(context: SessionContext, id: string): Promise<void> {
  const { services, session, thread, origin, journal } = context;
  const actions = (await notedActions(context)).filter((noted) => noted.id === id);
  const [first, ...further] = actions;
  if (!first) throw new Error(`There is no ${id}`);
  const { until, ...fields } = first;
  const approval = {
    ...fields,
    sessionId: session.id,
    shown: actions.map(({ shown }) => shown).join("\n\n────────\n\n"),
    more: further.map(({ tool, args, hash }) => ({ tool, args, hash })),
    reason: [...new Set(actions.map(({ reason }) => reason))].join(", and "),
    expiresAt: new Date(until),
  };
  const parts = actions.map(({ shown }) => partsOf(shown));
  const what = further.length > 0 ? `these ${actions.length} things` : "this";
  const card = {
    id,
    heading: `**May I do ${what}?** I am asking because ${approval.reason}.`,
    body: paragraphs(...parts.map(({ text }) => text)),
    files: parts.flatMap(({ file }) => file ?? []),
    footer: `Reply \`approve\` or \`deny\` by ${showTime(approval.expiresAt)}. Only ${whoDecides(approval)} can decide.`,
    buttons: [
      { label: "Approve", command: `approve ${id}`, words: "", style: "primary" } as const,
      { label: "Deny", command: `deny ${id}`, words: "", style: "danger" } as const,
      ...(approval.grant
        ? [{ label: "Always allow here (admins)", command: `always ${id}`, words: "always allow" }]
        : []),
    ],
  };
  // The requester has it in front of them on this Channel already.
  const { decider } = approval;
  const direct = await directThreads(services, decider ? [decider] : await listAdmins(services));
  const usual = [thread, ...direct.filter(({ place }) => !decider || place.channel !== thread.place.channel)];
  const threads = (await kindOf(services, session).askIn?.(context)) ?? usual;
  await journal.commit(async (tx) => {
    await tx.db.approval.createMany({ data: approval });
    await postCards(tx, origin, threads, card);
    tx.wake("progress", session.rootId);
  });
}

/** An action in Markdown, with the diff that it ends in set apart. */
function partsOf(shown: string): { text: string; file?: { name: string; text: string } } {
  const start = shown.indexOf("\n\ndiff --git ");
  if (start < 0) return { text: codeBlock(shown) };
  const [words, diff] = [codeBlock(shown.slice(0, start)), shown.slice(start + 2)];
  if (diff.length <= MAX_DIFF_LENGTH) return { text: paragraphs(words, codeBlock(diff, "diff")) };
  return {
    text: paragraphs(words, "Its diff is in the file `change.diff`."),
    file: { name: "change.diff", text: diff },
  };
}
