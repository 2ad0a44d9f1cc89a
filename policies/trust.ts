import { z } from "zod";
import { matchesName, patternWithChannel } from "./patterns.ts";

export type Trust = "admin" | "trusted" | "stranger";

const people = z.array(patternWithChannel).default([]);

export const trustSchema = z.strictObject({
  admins: z
    .array(patternWithChannel.regex(/^[^*]+$/, "name each admin in full"))
    .default([])
    .describe("Admins, besides those in `HEDDLE_ADMINS`. Name each in full, such as `github:ada`."),
  trusted: people.describe("People who may ask anywhere. They gain no write access."),
  untrusted: people.describe("People who are strangers everywhere, whatever their access."),
  members: z
    .boolean()
    .default(true)
    .describe(
      "Whether people with write access, full Slack members, holders of a trusted Discord role and paired people are trusted.",
    ),
});

/** `given` is what the settings, pairing and the Channel say of a person, before the policy has its word. */
export function trustUnder(policy: z.infer<typeof trustSchema>, accounts: string[], given: Trust): Trust {
  if (given === "admin" || matchesName(policy.admins, accounts)) return "admin";
  if (matchesName(policy.untrusted, accounts)) return "stranger";
  if (matchesName(policy.trusted, accounts)) return "trusted";
  return policy.members ? given : "stranger";
}
