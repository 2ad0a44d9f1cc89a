import { type Field, field } from "../forms/values.ts";

const number = (key: string, label: string, help?: string) => field.whole(key, label, { help, half: true });

const decimal = (key: string, label: string, help?: string) => field.decimal(key, label, { help, half: true });

const people = { placeholder: "Nobody. Add an account, such as github:ada" };

/** The choices that most teams make, by their paths in the policy. */
export const SECTIONS: { title: string; description?: string; fields: Field[] }[] = [
  {
    title: "Trust",
    description: "Whose requests Heddle takes.",
    fields: [
      field.switch("trust.members", "Trust members", {
        help: "People with write access, full Slack members, holders of a trusted Discord role and paired people.",
      }),
      field.list("trust.trusted", "Also trust", {
        help: "They may ask anywhere, and gain no write access.",
        ...people,
      }),
      field.list("trust.untrusted", "Never trust", people),
      field.list("trust.admins", "Admins", { help: "Besides those in HEDDLE_ADMINS.", none: [], ...people }),
    ],
  },
  {
    title: "Reviews",
    fields: [
      field.select("reviews.min_severity", "Mildest finding to post", {
        options: ["high", "medium", "low"],
        half: true,
      }),
      number("reviews.max_findings", "Findings in one review"),
      field.select("reviews.block.severity", "Fail the check at", {
        help: "While a finding this grave is open.",
        options: ["high", "medium", "low"],
        placeholder: "Never",
        half: true,
      }),
      number("limits.review_rounds", "Automatic reviews of one pull request"),
      field.long("reviews.guidance", "Guidance for reviewers", { placeholder: "Such as: we still support Node 20." }),
      field.list("reviews.skip", "Files to skip", {
        help: "Besides lockfiles and generated files.",
        placeholder: "Such as docs/**",
      }),
    ],
  },
  {
    title: "Approvals and limits",
    fields: [
      decimal("approvals.min_confidence", "Confidence needed to write", "From 0 to 1. Below it, a Session asks first."),
      decimal("approvals.expire_hours", "Hours until an Approval expires"),
      number("limits.replies_per_ten_minutes", "Replies in ten minutes", "In each Thread."),
      number("limits.requests_per_stranger_per_day", "Requests from each stranger in a day", "Reviews count too."),
      number("limits.stranger_sessions_per_day", "Sessions for strangers each day", "In each repository or chat."),
    ],
  },
  {
    title: "Voice and memory",
    fields: [
      field.text("voice.language", "Language", { placeholder: "The asker's", half: true }),
      field.text("voice.tone", "Tone", { placeholder: "Such as: brief and friendly", half: true }),
      field.switch("muse.reads", "Turn conversations into Memories and to-dos"),
    ],
  },
  {
    title: "Commands and the web",
    fields: [
      field.switch("runners.local", "Start a Runner on each server"),
      field.switch("runners.require_sandbox", "Run commands only in a sandbox"),
      field.list("runners.hosts", "Hosts that commands may reach", { placeholder: "None" }),
      field.list("fetch.hosts", "Sites that Heddle may read", {
        help: "Besides the links of trusted people.",
        placeholder: "Such as docs.python.org",
      }),
    ],
  },
  {
    title: "Trial",
    fields: [
      field.switch("shadow", "Shadow mode", {
        help: "Heddle does all the work and records what it would say, but sends nothing.",
      }),
    ],
  },
];

export const QUIET_HOURS: Field[] = [
  field.text("from", "From", { required: true, half: true }),
  field.text("to", "To", { required: true, half: true }),
  field.text("time_zone", "Time zone", { help: "Such as Europe/Berlin.", required: true, half: true }),
  field.some("place", "Where", { placeholder: "Everywhere", half: true }),
];
