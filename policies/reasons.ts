/** The rules that are built into admission, by the name that a receipt gives. */
export const BUILT_IN_RULES: Record<string, string> = {
  "no-rule": "no rule of the policy matches it",
  chatter: "it was not addressed to me",
  stranger:
    "its author is not trusted here. An admin can list them under `trust.trusted`, or set `strangers: true` on the rule",
  unpaired: "its author is not paired, so I gave them a code for an admin to accept",
  "stranger-press": "whoever pressed the button is not trusted here, and I told them so",
  bot: "a bot wrote it",
  sensor: "a sensor sent it, and no rule starts work on it",
  "schedule-stopped": "its creator may no longer have it run there, so I ended the Schedule",
  muted: "I am muted in that Thread",
  "reply-limit": "I had reached `limits.replies_per_ten_minutes` in that Thread",
  "review-rounds": "automatic review pauses after `limits.review_rounds` rounds",
  "reviews-paused": "automatic review is paused on that pull request",
  "stranger-limit": "I had reached `limits.stranger_sessions_per_day` there",
  "repository-file": "the repository's `.github/heddle.yml` says to ignore it",
  "own-message": "I wrote it",
  history: "it was said before I saw that Thread",
  silent: "it was sent as context only",
  installation: "it only changed where I am installed",
  "unknown-event": "it is not a kind of Event that I act on",
  failed: "admitting it kept failing",
};
