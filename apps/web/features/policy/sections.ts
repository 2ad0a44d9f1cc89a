import type { Field } from "../forms/values.ts";

const field =
  (kind: Field["kind"], half?: boolean) =>
  (key: string, label: string, help?: string, more?: Partial<Field>): Field => ({
    key,
    label,
    help,
    kind,
    half,
    ...more,
  });

const [toggle, number, text, long, list, select] = [
  field("switch"),
  field("number", true),
  field("text", true),
  field("long"),
  field("list"),
  field("select", true),
];

const people = { placeholder: "Nobody. Add an account, such as github:ada" };

/** The choices that most teams make, by their paths in the policy. */
export const SECTIONS: { title: string; description?: string; fields: Field[] }[] = [
  {
    title: "Trust",
    description: "Whose requests Heddle takes.",
    fields: [
      toggle(
        "trust.members",
        "Trust members",
        "People with write access, full Slack members and paired Telegram users.",
      ),
      list("trust.trusted", "Also trust", "They may ask anywhere, and gain no write access.", people),
      list("trust.untrusted", "Never trust", undefined, people),
      list("trust.admins", "Admins", "Besides those in HEDDLE_ADMINS.", people),
    ],
  },
  {
    title: "Reviews",
    fields: [
      select("reviews.min_severity", "Mildest finding to post", undefined, { options: ["high", "medium", "low"] }),
      number("reviews.max_findings", "Findings in one review"),
      select("reviews.block.severity", "Fail the check at", "While a finding this grave is open.", {
        options: ["high", "medium", "low"],
        placeholder: "Never",
      }),
      number("limits.review_rounds", "Automatic reviews of one pull request"),
      long("reviews.guidance", "Guidance for reviewers", undefined, {
        placeholder: "Such as: we still support Node 20.",
      }),
      list("reviews.skip", "Files to skip", "Besides lockfiles and generated files.", {
        placeholder: "Such as docs/**",
      }),
    ],
  },
  {
    title: "Approvals and limits",
    fields: [
      number("approvals.min_confidence", "Confidence needed to write", "From 0 to 1. Below it, a Session asks first."),
      number("approvals.expire_hours", "Hours until an Approval expires"),
      number("limits.replies_per_ten_minutes", "Replies in ten minutes", "In each Thread."),
      number("limits.requests_per_stranger_per_day", "Requests from each stranger in a day", "Reviews count too."),
      number("limits.stranger_sessions_per_day", "Sessions for strangers each day", "In each repository or chat."),
    ],
  },
  {
    title: "Voice and memory",
    fields: [
      text("voice.language", "Language", undefined, { placeholder: "The asker's" }),
      text("voice.tone", "Tone", undefined, { placeholder: "Such as: brief and friendly" }),
      toggle("muse.reads", "Turn conversations into Memories and to-dos"),
    ],
  },
  {
    title: "Commands and the web",
    fields: [
      toggle("runners.local", "Start a Runner on each server"),
      toggle("runners.require_sandbox", "Run commands only in a sandbox"),
      list("runners.hosts", "Hosts that commands may reach", undefined, { placeholder: "None" }),
      list("fetch.hosts", "Sites that Heddle may read", "Besides the links of trusted people.", {
        placeholder: "Such as docs.python.org",
      }),
    ],
  },
  {
    title: "Trial",
    fields: [
      toggle("shadow", "Shadow mode", "Heddle does all the work and records what it would say, but sends nothing."),
    ],
  },
];

export const QUIET_HOURS: Field[] = [
  text("from", "From", undefined, { required: true }),
  text("to", "To", undefined, { required: true }),
  text("time_zone", "Time zone", "Such as Europe/Berlin.", { required: true }),
  field("some", true)("place", "Where", undefined, { placeholder: "Everywhere" }),
];
