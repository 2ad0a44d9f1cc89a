import type { EventKind, Policy, Rule } from "./schema.ts";

export type Trust = "admin" | "trusted" | "stranger";

/** All that admission knows of an Event. It is stored with the receipt. */
export type Facts = {
  event: EventKind;
  isBot: boolean;
  /** Absent where it would have changed nothing, and so was not looked up. */
  trust?: Trust;
  addressed: boolean;
  command?: string;
  draft: boolean;
  openedByBot: boolean;
  muted: boolean;
  /** A Session of the actor's owns the Thread, or waits there for their answer. */
  hasSession: boolean;
  /** The message before it is Heddle's answer to the actor. */
  followsAnswer: boolean;
  /** The message before it is Heddle's, in a review thread that Heddle began. */
  followsFinding: boolean;
  isPullAuthor: boolean;
  recentReplies: number;
  reviewRounds: number;
  strangerSessionsToday: number;
};

export type Decision = { rule: string } & (
  | { outcome: "ignore" | "command" | "follow_up" | "request" | "candidate" }
  | { outcome: "start"; role: string; asked: boolean }
);

const ignore = (rule: string): Decision => ({ outcome: "ignore", rule });

export function admit(policy: Policy, facts: Facts, trust: Trust): Decision {
  const rule = policy.rules.find((each) => matches(each, facts));
  if (!rule) return ignore("no-rule");
  if (rule.do === "ignore") return ignore(rule.name);
  const decision = spokenTo(rule, facts, trust) ?? unasked(rule) ?? ignore(whyNot(facts, trust));
  if (decision.outcome === "ignore") return decision;
  const limit = limitReached(policy, facts, trust, decision);
  return limit ? ignore(limit) : decision;
}

function matches({ when }: Rule, facts: Facts): boolean {
  return (
    (when.event ?? facts.event) === facts.event &&
    (when.draft ?? facts.draft) === facts.draft &&
    (when.opened_by_bot ?? facts.openedByBot) === facts.openedByBot
  );
}

function spokenTo({ name: rule }: Rule, facts: Facts, trust: Trust): Decision | undefined {
  if (facts.isBot) return;
  const isMessage = facts.event === "message";
  if (trust !== "stranger" && facts.addressed) return { outcome: facts.command ? "command" : "request", rule };
  if (trust === "stranger" && !facts.isPullAuthor) return;
  if (isMessage && facts.hasSession) return { outcome: "follow_up", rule };
  if (trust === "stranger") {
    return isMessage && facts.followsFinding ? { outcome: "start", role: "assistant", asked: true, rule } : undefined;
  }
  if (isMessage && (facts.followsAnswer || facts.followsFinding)) return { outcome: "candidate", rule };
}

function unasked({ name: rule, do: action, role }: Rule): Decision | undefined {
  return action === "start" && role ? { outcome: "start", role, asked: false, rule } : undefined;
}

function whyNot({ isBot, addressed }: Facts, trust: Trust): string {
  if (isBot) return "bot";
  return addressed && trust === "stranger" ? "stranger" : "chatter";
}

function limitReached({ limits }: Policy, facts: Facts, trust: Trust, { outcome }: Decision): string | undefined {
  const isCommand = outcome === "command";
  if (facts.muted && !isCommand) return "muted";
  const isBrake = isCommand && (facts.command === "stop" || facts.command === "mute");
  if (trust !== "admin" && !isBrake && facts.recentReplies >= limits.replies_per_ten_minutes) return "reply-limit";
  if (outcome !== "start") return;
  if (facts.event === "revision" && facts.reviewRounds >= limits.review_rounds) return "review-rounds";
  if (trust === "stranger" && facts.strangerSessionsToday >= limits.stranger_sessions_per_day) return "stranger-limit";
}
