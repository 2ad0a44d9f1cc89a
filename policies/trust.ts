import { z } from "zod";
import { channelled, matchesName } from "./patterns.ts";

export type Trust = "admin" | "trusted" | "stranger";

const people = z.array(channelled).default([]);

export const trustSchema = z.strictObject({
  admins: z
    .array(channelled.regex(/^[^*]+$/, "name each admin in full"))
    .default([])
    .describe("Besides those in HEDDLE_ADMINS."),
  trusted: people.describe("Trusted everywhere, whatever their access."),
  untrusted: people.describe("Strangers everywhere, whatever their access."),
  members: z
    .boolean()
    .default(true)
    .describe("Trust people with write access, full Slack members and paired Telegram users."),
});

/** `given` is what the settings, pairing and the Channel say of a person, before the policy has its word. */
export function trustUnder(policy: z.infer<typeof trustSchema>, accounts: string[], given: Trust): Trust {
  if (given === "admin" || matchesName(policy.admins, accounts)) return "admin";
  if (matchesName(policy.untrusted, accounts)) return "stranger";
  if (matchesName(policy.trusted, accounts)) return "trusted";
  return policy.members ? given : "stranger";
}
