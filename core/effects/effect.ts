import type { Audited } from "../audit/audit.ts";
import type { Effect as EffectRow } from "../database/generated/client.ts";
import type { Passed } from "../events/exposure.ts";
import { type Rerun } from "../forge/checks.ts";
import type { Address } from "../places/places.ts";
import { paragraphs } from "../text.ts";

/** On the new side of the diff, and within one hunk. */
export type InlineComment = { path: string; line: number; startLine?: number; text: string };

/**
 * Pressing it is saying `command` (at most 64 bytes) to Heddle. A Channel with no buttons shows what to write: its
 * `words` where it has them, which spare people an id. They are empty where the message itself says what to write.
 */
export type Button = {
  label: string;
  command: string;
  words?: string;
  style?: "primary" | "danger";
  /** It also opens this page, on a Channel that `hasLinkButtons`. */
  url?: string;
};

/** Words that number some things, with the ids of those. */
export type Listing = Passed & { listed?: string[] };

/** With no `conclusion`, it is under way. Each of `offers` is a button, for that command on the check's commit. */
export type CheckState = {
  conclusion?: "success" | "neutral" | "failure";
  title: string;
  text: string;
  offers?: ("review" | "override")[];
};

/** People by login, and teams by slug. */
export type Reviewers = { people: string[]; teams: string[] };

/** What is left out stays as it is. `text` is the description, and all from `base` on is for a pull request. */
export type Edit = {
  title?: string;
  text?: string;
  milestone?: { number: number; name: string } | null;
  base?: string;
  draft?: boolean;
  ask?: Reviewers;
  withdraw?: Reviewers;
};

/** The one person whom a message notifies. No text can do that in a chat, so no model can. */
export type Recipient = { id: string; name: string };

/** All text is Markdown, of any length: fitting it to a Channel is that Channel's job. */
export type EffectContent =
  | {
      kind: "message";
      text: string;
      buttons?: Button[];
      /** The ids of what it numbers, in order, so that people can name each by its place. */
      listed?: string[];
      /** Of a card: what people call it, beside the Thread's others of its kind. */
      number?: number;
      replyTo?: Address;
      failed?: true;
      resolves?: true;
      to?: Recipient;
      /** A person has approved these very words, as plain text, for these addresses. */
      approved?: { to: string[]; subject: string };
    }
  /** Takes down the message that its slot has. */
  | { kind: "removal" }
  | { kind: "file"; name: string; text: string; replyTo?: Address }
  /** Opens an issue in the Thread's repository. The next four change the Thread's own issue or pull request. */
  | { kind: "issue"; title: string; text: string; labels: string[] }
  | { kind: "label"; add: string[]; remove: string[] }
  | { kind: "assign"; add: string[]; remove: string[] }
  | { kind: "state"; state: "open" | "closed"; reason?: "completed" | "not_planned" | "duplicate"; original?: number }
  | ({ kind: "edit" } & Edit)
  | { kind: "lock"; isLocked: boolean }
  /** Gives the Thread's repository a new label or milestone, unless it has one of that name. */
  | { kind: "new_label"; name: string; text?: string; colour?: string }
  | { kind: "new_milestone"; name: string; text?: string; due?: string }
  /** Starts the CI workflow of that file, on a branch or a tag. */
  | { kind: "dispatch"; file: string; ref: string; inputs?: Record<string, string> }
  /** Runs failed checks of the Thread's repository again. `notRerun` tells its Session why others are left. */
  | { kind: "rerun"; reruns: Rerun[]; notRerun: string }
  /** Resolves a review thread, as a message with `resolves` does once it is posted. */
  | { kind: "resolve" }
  | { kind: "reaction"; message: Address }
  /** Saves the draft Release of a tag in the Thread's repository. What is left out stays as it is. */
  | { kind: "release"; tag: string; text: string; title?: string; branch?: string; isPrerelease?: boolean }
  /** Publishes that draft. Its tag is made at `sha`, unless it exists. */
  | { kind: "publish"; tag: string; sha: string }
  /** Opens a draft pull request in the Thread's repository. */
  | { kind: "pull"; title: string; text: string; head: string; base: string }
  /** Pushes its Session's checkpoint, if that is still this one. `branch` is a new one, and `opens` the Effect to follow. */
  | { kind: "push"; title: string; parent: string; tree: string | null; branch?: string; opens?: EffectContent }
  /** The rest are for a pull request. */
  | { kind: "review"; sha: string; text: string; comments: InlineComment[]; approve?: boolean }
  | { kind: "merge"; sha: string; method: "merge" | "squash" | "rebase" }
  /** The one comment that says how its reviews stand. */
  | { kind: "summary"; text: string }
  | ({ kind: "check"; sha: string } & CheckState)
  /** Writes on a finding's own comment what became of it. */
  | { kind: "fate"; findingId: string; text: string }
  /** Heddle's section of its description. */
  | { kind: "description"; text: string };

/** What one outside write left there. */
export type Sent = {
  id: string;
  url?: string;
  /** The service takes no other change until its stream is ended. */
  isStreaming?: true;
  /** Of a push, which the service should have signed. */
  isUnsigned?: true;
};

export type Effect = Omit<EffectRow, "content" | "sent" | "madeBy"> & {
  content: EffectContent;
  sent: Sent[];
  madeBy: Pick<Audited, "role" | "actor">;
};

/** A message for a Channel that has no buttons. */
export function withButtons(markdown: string, buttons: Button[], mention: string): string {
  const choices = buttons.flatMap(({ label, command, words = command }) =>
    words ? `${label}: \`${mention} ${words}\`` : [],
  );
  return paragraphs(markdown, choices.join(" · "));
}
