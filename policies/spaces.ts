import { z } from "zod";
import { matchesName, patternWithChannel } from "./patterns.ts";

const member = z.union([
  patternWithChannel.transform((place) => ({ place, visibility: undefined })),
  z.strictObject({
    place: patternWithChannel.describe("Repositories or chats, such as `slack:*`. A DM joins only by its exact id."),
    visibility: z
      .enum(["team", "restricted"])
      .optional()
      .describe("Takes only those that are team-wide, or only those that are restricted."),
  }),
]);

export const spacesSchema = z
  .record(z.string(), z.array(member).min(1))
  .describe("Named sets of repositories and chats that share one Audience.");

export type Spaces = z.infer<typeof spacesSchema>;

export type Member = { names: string[]; visibility: string; isDirect: boolean };

/** A DM joins a space only by its exact id, never by a wildcard. */
export function spacesOf(spaces: Spaces, { names, visibility, isDirect }: Member): string[] {
  const holds = ({ place, visibility: only = visibility }: { place: string; visibility?: string }) =>
    only === visibility && !(isDirect && place.includes("*")) && matchesName([place], names);
  return Object.keys(spaces).filter((name) => spaces[name]?.some(holds));
}
