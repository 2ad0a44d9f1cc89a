import { z } from "zod";
import { closeCards, postCards } from "../../core/approvals/cards.ts";
import { audit } from "../../core/audit/audit.ts";
import type { Tx } from "../../core/database/store.ts";
import { exposureOf } from "../../core/events/exposure.ts";
import { createId } from "../../core/ids.ts";
import { directThreads } from "../../core/messages/direct.ts";
import { listAdmins, strangerAmong } from "../../core/rights/trust.ts";
import { channelOf } from "../../core/services.ts";
import { isLive, stopSession } from "../../core/sessions/sessions.ts";
import { startSession } from "../../core/sessions/start.ts";
import { template } from "../../core/templates.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { fromNow, HOUR_MS } from "../../core/time.ts";
import type { ToolResult } from "../../workers/agent/tool.ts";
import { free, type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { type Doubt, doubtKey, doubtSlot, rulingsOf } from "./doubts.ts";

const specialistBrief = template<"question">("features/escalation/brief.md");

/** A specialist's ruling comes of what it had read. A person's is their own. */
function ruled({ journal }: SessionContext, { ruledBy, ruling, exposure }: Doubt): string {
  if (ruledBy?.startsWith("ses_")) journal.expose(exposure);
  return `The ruling, by ${ruledBy}: ${ruling}`;
}

const strangerIn = async ({ services, session, thread }: SessionContext) =>
  strangerAmong(services, await exposureOf(services.store.db, session.id), thread.place);

export const escalate = tool({
  name: "escalate",
  radius: "reply",
  whenExposed: free,
  needsAsker: true,
  description:
    "Waits for a specialist or a person to rule on a matter of policy or judgement that is not yours to settle. It is kept for later work here. For a missing fact, use `ask`.",
  args: z.object({ question: z.string().trim().min(1).max(2000).describe("One that makes sense by itself.") }),
  async run({ question }, context) {
    const { session, services } = context;
    const key = doubtKey(question);
    const [earlier] = await rulingsOf(services.store.db, session.placeId, key);
    if (earlier) return ruled(context, earlier);
    const asked = { id: createId("doubt"), sessionId: session.id, placeId: session.placeId, question, key };
    return putTo(context, { ...asked, stage: 0, exposure: await strangerIn(context) });
  },
});

export const giveRuling = tool({
  name: "give_ruling",
  description: "Settles the doubt, and ends your work.",
  args: z.object({ ruling: z.string().trim().min(1).max(2000) }),
  async run({ ruling }, context) {
    const { services, session, origin } = context;
    const { id } = (await services.store.db.doubt.findFirst({ where: { holder: session.id } })) ?? {};
    if (!id) return { text: "It has been settled meanwhile.", next: { do: "end" } };
    const exposure = await strangerIn(context);
    return {
      text: "Ruled.",
      next: { do: "end" },
      async commit({ db }) {
        await db.doubt.updateMany({
          where: { id, holder: session.id },
          data: { ruling, ruledBy: session.id, ruledAt: new Date(), holder: null, exposure },
        });
        const by = { role: origin.role, actor: origin.requester };
        const content = { ruling };
        await audit(db, { kind: "decision", action: "doubt", subject: id, outcome: "ruled", ...by, content });
      },
    };
  },
});

export async function doubtOutcome(context: SessionContext, id: string): Promise<ToolResult | undefined> {
  const { db } = context.services.store;
  const doubt = await db.doubt.findUniqueOrThrow({ where: { id } });
  if (doubt.ruling) return { text: ruled(context, doubt) };
  const specialist = await db.session.findUnique({ where: { id: doubt.holder ?? "" } });
  if (doubt.heldUntil > new Date() && (!specialist || isLive(specialist))) return;
  // A specialist rules and then ends, so its ruling may have come between the two looks.
  if (specialist && (await db.doubt.count({ where: { id, holder: specialist.id } })) === 0)
    return doubtOutcome(context, id);

  const advice = specialist?.state === "done" ? `The ${specialist.role} Role says: ${specialist.result}` : undefined;
  if (advice) context.journal.expose(specialist?.exposure);
  const next = await putTo(context, { ...doubt, stage: doubt.stage + 1 }, advice);
  async function commit(tx: Tx) {
    if (specialist) await stopSession(tx, specialist, "Its time was up.");
    await closeCards(tx, doubtSlot(doubt), "**No answer came in time.**");
    await next.commit?.(tx);
  }
  return { ...next, commit };
}

type Asked = Pick<Doubt, "id" | "sessionId" | "placeId" | "question" | "key" | "stage" | "exposure">;

/** Hands a doubt to the link of the policy's chain that its stage names. */
async function putTo(context: SessionContext, asked: Asked, advice?: string): Promise<ToolResult> {
  const { id, sessionId, placeId, question, key, stage, exposure } = asked;
  const { services, session, thread, origin } = context;
  const { escalation, expire_hours: hours } = services.live.policy.approvals;
  const heldUntil = fromNow(hours * HOUR_MS);
  const hold = ({ db }: Tx, holder: string | null) =>
    db.doubt.upsert({
      where: { id },
      create: { id, sessionId, placeId, question, key, stage, exposure, holder, heldUntil },
      update: { stage, holder, heldUntil },
    });
  const waiting = { text: "It is with someone who can rule on it.", awaits: { id, until: heldUntil.toISOString() } };

  const link = escalation[stage];
  const role = typeof link === "object" ? services.live.roles.get(link.role) : undefined;
  if (role) {
    const brief = specialistBrief({ question });
    const child = { childOf: session.id, kind: "ruling", id: createId("session"), role, brief };
    return { ...waiting, commit: (tx) => hold(tx, child.id).then(() => startSession(tx, child)) };
  }
  if (typeof link !== "string") {
    return {
      text: "Nobody has ruled on it. Take the cautious course, and say so in your report.",
      commit: (tx) => hold(tx, null),
    };
  }

  const admins = link === "admins" ? await directThreads(services, await listAdmins(services)) : [];
  const answer = `${channelOf(services, thread.place).mention()} ruling: …`;
  const card = {
    id: doubtSlot({ id, stage }),
    heading: `**I need a ruling** from ${link === "admins" ? "an admin" : "whoever asked for this"}.`,
    body: paragraphs(question, advice),
    footer: `Write \`${answer}\`. I will keep the answer for later work in ${thread.place.name}.`,
    buttons: [{ label: "Pass it on", command: `pass ${id}`, words: "pass it on" }],
  };
  const holder = link === "admins" ? link : session.requester;
  return { ...waiting, commit: (tx) => hold(tx, holder).then(() => postCards(tx, origin, [thread, ...admins], card)) };
}

/** What people have ruled here before, so that no wording of the same question is put to them again. */
export async function quoteRulings({ services, session, role }: SessionContext): Promise<string> {
  const rulings = role.tools.includes("escalate") ? await rulingsOf(services.store.db, session.placeId) : [];
  const lines = rulings
    // The question of exposed work would expose all later work here.
    .filter(({ ruledBy, exposure }) => !ruledBy?.startsWith("ses_") && exposure.length === 0)
    .map(
      ({ question, ruling, ruledBy }) =>
        `- Asked ${JSON.stringify(oneLine(question, 200))}, ${ruledBy} ruled: ${oneLine(ruling ?? "", 300)}`,
    );
  return lines.length > 0 ? `## Earlier rulings here\n${lines.join("\n")}` : "";
}
