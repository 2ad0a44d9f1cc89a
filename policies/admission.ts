import { givesHelp } from "./chats.ts";
import type { RepoFile } from "./repo-file.ts";
import { matches, type Rule, type Subject } from "./rules.ts";
import type { Policy } from "./schema.ts";
import { type Trust, trustUnder } from "./trust.ts";

/** All that admission knows of an Event. It is stored with the receipt, so that a draft can be replayed. */
export type Facts = Subject & {
  isBot: boolean;
  /** What the settings, pairing and the Channel say of the actor. Absent where that could change nothing. */
  given?: Trust;
  /** Absent where the policy itself ignored the Event. */
  repoFile?: Pick<RepoFile, "ignore" | "strangers">;
  addressed: boolean;
  command?: string;
  muted: boolean;
  reviewsPaused: boolean;
  /** A Session of the actor's owns the Thread, waits there for their answer, or wrote what they reply to. */
  hasSession: boolean;
  /** It replies to a message of a Session that can take a follow-up. */
  repliesToSession?: boolean;
  /** It is its author's edit of what was admitted as this, and has had no answer yet. */
  corrects?: "request" | "candidate" | "follow_up";
  pressed?: boolean;
  opensPost?: boolean;
  isDirect?: boolean;
  /** It is in a DM, on a Channel whose people are let in by pairing. */
  mayPair?: boolean;
  /** Of a stranger who addresses Heddle: in the last hour, the short replies and pairing codes that were given. */
  lastHour?: { ownReplies: number; ownCodes: number; allCodes: number };
  /** The message before it is Heddle's answer to the actor. */
  followsAnswer: boolean;
  /** The message before it is Heddle's, in a review thread that Heddle began. */
  followsFinding: boolean;
  isPullAuthor: boolean;
  recentReplies: number;
  /** How many of those were to strangers. */
  repliesToStrangers?: number;
  /** Of a stranger: how many requests they have made in their day. */
  allowanceUsed?: number;
  reviewRounds: number;
  strangerSessionsToday: number;
};

/** `guidance` and `asked: false` mark work that a rule, and no person, calls for. */
export type Decision = { rule: string } & (
  | { outcome: "ignore" | "command" | "follow_up" | "request" }
  | { outcome: "candidate"; guidance?: string }
  | { outcome: "start"; role: string; asked: boolean; guidance?: string }
);

/** A stranger may say these: each takes a code, or touches only their own accounts. */
export const OPEN_COMMANDS = ["start", "link", "unlink"];

/** A trusted person who puts this label on an issue has asked Heddle to take it. */
export const REQUEST_LABEL = "heddle";

const STRANGERS_EACH_HOUR = { ownReplies: 10, ownCodes: 1, allCodes: 100 };

const ignore = (rule: string): Decision => ({ outcome: "ignore", rule });

export const trustIn = (policy: Policy, { actor, given = "stranger" }: Facts): Trust =>
  trustUnder(policy.trust, actor, given);

/** Trust plays no part in which rule matches, so one search serves for every guess at it. */
export const ruleFor = ({ rules }: Policy, facts: Facts): Rule | null =>
  rules.find(({ when }) => matches(when, facts)) ?? null;

/** Pure, so that replay is this very function over stored facts. */
export function admit(policy: Policy, facts: Facts, rule = ruleFor(policy, facts)): Decision {
  if (!rule) return ignore("no-rule");
  if (rule.do === "ignore") return ignore(rule.name);

  const trust = trustIn(policy, facts);
  const isHelp = givesHelp(policy.chats, { names: facts.place, isDirect: facts.isDirect ?? false });
  const spoken = isHelp
    ? spokenTo(
        { ...rule, strangers: true },
        { ...facts, addressed: facts.addressed || facts.opensPost === true },
        trust,
      )
    : spokenTo(rule, facts, trust);
  const decision = spoken ?? unasked(rule, facts, trust) ?? ignore(whyNot(policy, facts, trust));
  if (decision.outcome === "ignore") return decision;
  const bar = limitReached(policy, facts, trust, decision) ?? narrowing(facts, trust, decision);
  return bar ? ignore(bar) : decision;
}

/** Chatter comes to the same end whoever wrote it, and so need cost no call to its Channel. */
export function dependsOnTrust(policy: Policy, facts: Facts, rule = ruleFor(policy, facts)): boolean {
  const low = admit(policy, { ...facts, given: "stranger" }, rule);
  const high = admit(policy, { ...facts, given: "admin" }, rule);
  return low.outcome !== "ignore" || high.outcome !== "ignore" || low.rule !== high.rule;
}

/** Whatever would set Heddle to work for a stranger counts, even while the Thread has no reply left for it. */
export const spendsAllowance = (policy: Policy, facts: Facts, rule: Rule | null): boolean =>
  hasAllowance(facts, trustIn(policy, facts)) &&
  admit(policy, { ...facts, recentReplies: 0, allowanceUsed: undefined }, rule).outcome !== "ignore";

/** An invitation to be an admin must get through. */
const hasAllowance = ({ isBot, command }: Facts, trust: Trust) => trust === "stranger" && !isBot && command !== "start";

function spokenTo({ name: rule, strangers, when, do: action }: Rule, facts: Facts, trust: Trust): Decision | undefined {
  if (facts.isBot) return;
  // An issue form sets labels in a stranger's name. A rule that is about this very label says itself what to start.
  const isRuled = action === "start" && when.label?.includes(REQUEST_LABEL);
  if (facts.event === "labeled" && (trust === "stranger" || isRuled)) return;
  const isMessage = facts.event === "message";
  const isHeard = trust !== "stranger" || strangers;
  if (trust === "stranger" && isOpenCommand(facts)) return { outcome: "command", rule };
  if (isHeard && facts.addressed && facts.command) {
    return trust !== "stranger" || facts.command === "help" ? { outcome: "command", rule } : undefined;
  }
  if (trust !== "stranger" && isMessage && facts.repliesToSession) return { outcome: "follow_up", rule };
  if (isHeard && facts.corrects === "follow_up") return { outcome: "follow_up", rule };
  if (isHeard && facts.addressed) return { outcome: "request", rule };
  if (isHeard && facts.corrects) return { outcome: facts.corrects, rule };
  if (!isMessage || !(isHeard || facts.isPullAuthor)) return;
  if (facts.hasSession) return { outcome: "follow_up", rule };
  if (isHeard && facts.followsFinding) return { outcome: "request", rule };
  if (isHeard) return facts.followsAnswer ? { outcome: "candidate", rule } : undefined;
  return facts.followsFinding ? { outcome: "start", role: "assistant", asked: true, rule } : undefined;
}

function unasked(given: Rule, facts: Facts, trust: Trust): Decision | undefined {
  const { name: rule, when, do: action, role, guidance, strangers } = given;
  const isWords = ["message", "edit", "opened", "review"].includes(facts.event);
  // Two bots could keep each other talking, so a bot's words count only where the rule names it.
  if (facts.isBot && isWords && !when.actor) return;
  if (action === "start" && role) return { outcome: "start", role, asked: false, guidance, rule };
  const isEligible = when.event ?? (facts.event === "message" || facts.event === "opened");
  const isHeard = trust !== "stranger" || strangers || facts.isBot;
  return action === "candidate" && isEligible && isHeard ? { outcome: "candidate", guidance, rule } : undefined;
}

const isUnder = ({ lastHour }: Facts, limit: keyof typeof STRANGERS_EACH_HOUR) =>
  (lastHour?.[limit] ?? 0) < STRANGERS_EACH_HOUR[limit];

const isOpenCommand = (facts: Facts) => OPEN_COMMANDS.includes(facts.command ?? "") && isUnder(facts, "ownReplies");

/** Under `unpaired` and `stranger-press` the stranger gets a fixed reply. */
function whyNot(policy: Policy, facts: Facts, trust: Trust): string {
  if (facts.isBot) return facts.event === "sensor" ? "sensor" : "bot";
  if (!facts.addressed || trust !== "stranger") return "chatter";
  if (facts.muted || !isUnder(facts, "ownReplies")) return "stranger";
  if (facts.pressed) return "stranger-press";
  const wouldHelp = facts.mayPair && trustIn(policy, { ...facts, given: "trusted" }) !== "stranger";
  return wouldHelp && isUnder(facts, "ownCodes") && isUnder(facts, "allCodes") ? "unpaired" : "stranger";
}

/** These must get through whatever else is barred. */
const isBrake = ({ command }: Facts, { outcome }: Decision) =>
  outcome === "command" && ["stop", "mute", "deny"].includes(command ?? "");

function limitReached({ limits }: Policy, facts: Facts, trust: Trust, decision: Decision): string | undefined {
  const { outcome } = decision;
  if (facts.muted && (outcome !== "command" || trust === "stranger")) return "muted";
  const { allowanceUsed = -1, recentReplies, repliesToStrangers = 0 } = facts;
  if (hasAllowance(facts, trust) && allowanceUsed >= limits.requests_per_stranger_per_day) return "allowance";
  // Strangers stop at half, and what they were told counts against nobody else.
  const replies = trust === "stranger" ? recentReplies * 2 : recentReplies - repliesToStrangers;
  const isExempt = trust === "admin" || isBrake(facts, decision) || facts.event === "revision";
  if (!isExempt && replies >= limits.replies_per_ten_minutes) return "reply-limit";
  if (outcome === "start" && facts.event === "revision" && facts.reviewRounds >= limits.review_rounds)
    return "review-rounds";
  if (outcome === "start" && facts.event === "revision" && facts.reviewsPaused) return "reviews-paused";
  const mayStart = outcome !== "command" && outcome !== "follow_up";
  if (mayStart && trust === "stranger" && facts.strangerSessionsToday >= limits.stranger_sessions_per_day)
    return "stranger-limit";
}

/** A repository's file is asked last, and can only turn a decision into `ignore`. */
function narrowing(facts: Facts, trust: Trust, decision: Decision): string | undefined {
  const { ignore: ignored = [], strangers } = facts.repoFile ?? {};
  const isClosed = strangers === false && trust === "stranger";
  if (!isBrake(facts, decision) && (isClosed || ignored.some((when) => matches(when, facts)))) return "repository-file";
}
