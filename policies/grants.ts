import { z } from "zod";
import { matchesName, names, oneOrMore, patternWithChannel } from "./patterns.ts";
import type { RepoFile } from "./repo-file.ts";

/** How much a tool can change: nothing, its own Thread, something that can be undone, or something that cannot. */
export type Radius = "read" | "reply" | "write" | "irreversible";

/** Whom a call is for: someone with write access where it acts, someone trusted only where they asked, or neither. */
const rights = z.enum(["writers", "trusted", "strangers", "unasked"]);

export type Rights = z.infer<typeof rights>;

export const grantSchema = z
  .strictObject({
    tools: names.describe("The tools that the grant is about."),
    do: z.enum(["allow", "approve", "deny"]).describe("Whether a call is made, waits for an Approval, or is refused."),
    place: oneOrMore(patternWithChannel)
      .optional()
      .describe("The repository or chat in which the tool acts. Default: any."),
    from: oneOrMore(patternWithChannel)
      .optional()
      .describe("The repository or chat in which the work was asked for. Default: any."),
    actor: oneOrMore(patternWithChannel).optional().describe("The person who asked for the work. Default: anyone."),
    role: names.optional().describe("The Role that calls the tool. Default: any."),
    for: oneOrMore(rights)
      .optional()
      .describe(
        "Whose work the grant is for, even if they lack the right themselves. Without it, nobody gains a right.",
      ),
    approvers: z
      .enum(["requester", "admins"])
      .optional()
      .describe(
        "Who decides the Approval. An admin always may. Default: the requester if they have the right, or else admins.",
      ),
    min_confidence: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe("Takes the place of `approvals.min_confidence` for these calls."),
    exposed: z
      .boolean()
      .optional()
      .describe(
        "Allows these calls even to work that has read a stranger's words. It must name each tool and place in full.",
      ),
  })
  .refine(
    ({ exposed, do: what, tools, place }) =>
      !exposed || (what === "allow" && place && ![...tools, ...place].join().includes("*")),
    { path: ["exposed"], error: "takes `do: allow`, and `tools` and a `place` that are named in full, with no *" },
  );

type Grant = z.infer<typeof grantSchema>;

export type Call = {
  tool: string;
  radius: Radius;
  /** No grant spares it an Approval. */
  alwaysAsks?: boolean;
  role: string;
  rights: Rights;
  /** Every name of each. */
  place: string[];
  from: string[];
  actor: string[];
  /** As the Session states it. */
  confidence: number;
  /** More people can read what it writes than the Session's own Audience. */
  isWider: boolean;
  /** It only picks from a closed list, and so carries no words out of the Thread. */
  isChoice?: boolean;
  /** It changes how Heddle works for everyone. */
  isGlobal?: boolean;
  /** Of the Place where it acts, and of the one where it was asked for. */
  repoFiles: RepoFile[];
  /** The work has read something of someone who could not have this done: `source`, as a person is told of it. */
  exposure?: { source: string; act: "words" | "choice" | "choice_here" };
};

export type Verdict =
  | { do: "allow" }
  | { do: "deny"; reason: string; lacksRight?: true }
  | {
      do: "approve";
      reason: string;
      deciders: ("requester" | "admins")[];
      /** "Always allow" would spare the next call its Approval. */
      waivable: boolean;
      /** It needs none if the requester's own words ask for it. */
      unlessAsked?: true;
    };

type GatePolicy = { grants: Grant[]; approvals: { min_confidence: number } };

/** Any `deny` wins. Otherwise the first grant that fits decides, and with none the tool's radius does. */
export function judge(policy: GatePolicy, call: Call): Verdict {
  const { grants, approvals } = policy;
  const { tool, radius, repoFiles } = call;
  const changes = radius === "write" || radius === "irreversible";
  const hasRight = !changes || call.rights === "writers";
  const fitting = grants.filter((grant) => fits(grant, call));
  const narrowed = (how: "deny" | "approve") => repoFiles.some(({ tools }) => matchesName(tools?.[how] ?? [], [tool]));

  if (fitting.some((grant) => grant.do === "deny"))
    return deny(`The policy denies ${tool} here. An admin can change its grants.`);
  if (narrowed("deny")) return deny(`The repository's .github/heddle.yml denies ${tool}.`);
  if (changes && call.rights !== "writers" && !fitting.some((grant) => grant.for))
    return { do: "deny", reason: NO_RIGHT[call.rights](tool), lacksRight: true };
  // A right that is only lent never needs less than one's own would.
  const grant = fitting.find((each) => hasRight || each.for || each.do === "approve");

  const isAsker = call.rights === "writers" || call.rights === "trusted";
  const adminsOnly = !isAsker || (grant?.approvers ?? (hasRight ? "requester" : "admins")) === "admins";
  const deciders: ("requester" | "admins")[] = adminsOnly ? ["admins"] : ["requester", "admins"];
  const approve = (reason: string, waivable: boolean): Verdict => ({ do: "approve", reason, deciders, waivable });
  const isDemanded = grant ? grant.do === "approve" : radius === "irreversible";

  // Once this one is given the call is judged again, in case an admin must approve it too.
  if (radius !== "read" && call.isWider) {
    const reason = "more people can read it there than here";
    const mayBeAsked = isAsker && call.isChoice && strictness(judge(policy, { ...call, isWider: false })) === 0;
    const unless = mayBeAsked && { unlessAsked: true as const };
    return { do: "approve", reason, deciders: [isAsker ? "requester" : "admins"], waivable: false, ...unless };
  }
  if (call.alwaysAsks) return approve("this is always for a person to decide", false);
  if (call.isGlobal)
    return { do: "approve", reason: "it changes how I work for everyone", deciders: ["admins"], waivable: false };
  if (narrowed("approve")) return approve("the repository asks for one", false);
  // Work that no trusted person asked for always reads others' words, and a grant for it may change its own Thread.
  const isLifted = fitting.some(({ exposed }) => exposed) || (!isAsker && call.exposure?.act === "choice_here");
  const exposure = isLifted ? undefined : call.exposure;
  const isWaivable = exposure?.act !== "words";
  if (isDemanded) return approve(grant ? "the policy asks for one" : "it cannot be undone", isWaivable);
  const isUnsure = changes && call.confidence < (grant?.min_confidence ?? approvals.min_confidence);
  if (isUnsure) return approve("I am not sure of it", isWaivable);
  if (!exposure) return { do: "allow" };
  // The requester could have had it done with no Approval, so theirs is enough even for a right that is only lent.
  return {
    do: "approve",
    reason: `I have read ${exposure.source}`,
    deciders: isAsker ? ["requester", "admins"] : ["admins"],
    waivable: false,
    ...(isAsker && exposure.act !== "words" && { unlessAsked: true }),
  };
}

/** An Approval that fewer may give is the stricter, and any is stricter than one that may not be needed. */
export function strictness(verdict: Verdict): number {
  if (verdict.do !== "approve") return { allow: 0, deny: 5 }[verdict.do];
  return (verdict.unlessAsked ? 3 : 5) - verdict.deciders.length;
}

const deny = (reason: string): Verdict => ({ do: "deny", reason });

const NO_RIGHT: Record<Exclude<Rights, "writers">, (tool: string) => string> = {
  trusted: (tool) =>
    `${tool} takes write access there. The asker can link an account that has it (by saying "link" in a DM), or an admin can grant it in the policy.`,
  strangers: (tool) => `${tool} takes write access, which the asker does not have.`,
  unasked: (tool) =>
    `Nobody asked for this work, so it may only read and reply. An admin can grant ${tool} in the policy.`,
};

function fits(grant: Grant, call: Call): boolean {
  const allRights: Rights[] = call.rights === "writers" ? ["writers", "trusted"] : [call.rights];
  return (
    matchesName(grant.tools, [call.tool]) &&
    (!grant.for || grant.for.some((each) => allRights.includes(each))) &&
    (!grant.place || matchesName(grant.place, call.place)) &&
    (!grant.from || matchesName(grant.from, call.from)) &&
    (!grant.actor || matchesName(grant.actor, call.actor)) &&
    (!grant.role || matchesName(grant.role, [call.role]))
  );
}

/** A refusal for whoever asked, to whom a tool's name means nothing. Admins see the call in the console. */
export const inPlainWords = (reason: string, tool: string): string =>
  reason.replaceAll(tool, (_, index) => (index === 0 ? "That" : "that"));
