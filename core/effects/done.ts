import { type Thread, threadName } from "../threads/threads.ts";
import type { Edit, EffectContent, Reviewers } from "./effect.ts";

const named = ({ people, teams }: Reviewers) => [...people, ...teams.map((team) => `the team ${team}`)].join(", ");

/** An Edit's changes, each in a few words of code's own. */
export function changesOf({ title, text, milestone, base, draft, ask, withdraw }: Edit): string[] {
  return [
    title !== undefined && "a new title",
    text !== undefined && "a new description",
    milestone !== undefined && (milestone ? `the milestone ${milestone.name}` : "no milestone"),
    base !== undefined && `the base branch ${base}`,
    draft !== undefined && (draft ? "back to a draft" : "ready for review"),
    withdraw && `no review from ${named(withdraw)}`,
    ask && `a review asked of ${named(ask)}`,
  ].filter((change) => typeof change === "string");
}

function changed(what: string, { add, remove }: { add: string[]; remove: string[] }): string {
  const changes = [add.length > 0 && `added ${add.join(", ")}`, remove.length > 0 && `removed ${remove.join(", ")}`];
  return `Changed the ${what}: ${changes.filter(Boolean).join("; ")}.`;
}

export function closedAs({ reason, original }: { reason?: string; original?: number }): string {
  return original ? `a duplicate of #${original}` : (reason ?? "completed").replace("_", " ");
}

/** What an Effect that has been sent did, for the Session that awaited it. */
export function whatWasDone(content: EffectContent, thread: Thread): string {
  const name = threadName(thread);
  switch (content.kind) {
    case "message":
      if (thread.kind !== "review_thread") return `Posted in ${name}.`;
      return content.resolves
        ? "Replied in the thread, and resolved it."
        : "Replied in the thread, without resolving it.";
    case "resolve":
      return "Resolved the thread.";
    case "rerun":
      return `Asked for a rerun of ${content.reruns.map((each) => each.name).join("; ")}. Its result is still to come. ${content.notRerun}`.trim();
    case "issue":
      return `Opened an issue in ${name}.`;
    case "release":
      return `Saved ${content.tag} as a draft Release of ${name}. It is not published.`;
    case "publish":
      return `Published ${content.tag} of ${name}.`;
    case "dispatch":
      return `Started ${content.file} on ${content.ref}. Its result is still to come.`;
    case "new_label":
    case "new_milestone":
      return `${name} now has the ${content.kind.replace("new_", "")} ${content.name}.`;
    case "lock":
      return `${content.isLocked ? "Locked" : "Unlocked"} ${name}.`;
    case "label":
      return changed(`labels of ${name}`, content);
    case "assign":
      return changed(`assignees of ${name}`, content);
    case "state":
      if (content.state === "open") return `Reopened ${name}.`;
      return thread.kind === "pull"
        ? `Closed ${name} without merging it. A pull request shows no reason.`
        : `Closed ${name} as ${closedAs(content)}.`;
    case "edit":
      return `Changed ${name}: ${changesOf(content).join("; ")}.`;
    case "merge":
      return `Merged ${name} (${content.method}).`;
    default:
      return `Sent the ${content.kind} to ${name}.`;
  }
}
