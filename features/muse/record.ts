import { z } from "zod";
import { tryJson } from "../../core/json.ts";
import type { Answer } from "../../core/models/model.ts";
import { toolSpec } from "../../workers/agent/tool.ts";
import { MAX_MEMORY_LENGTH } from "../memory/index.ts";

const MAX_ENTRIES = 12;

const sources = z.array(z.coerce.number<number>()).min(1).describe("The numbers of the messages that say it.");
const ids = z.array(z.string()).optional();

const memory = z.object({
  kind: z.enum(["fact", "decision", "preference", "rule", "note"]),
  topic: z.string().describe("A word or two."),
  text: z.string().trim().max(MAX_MEMORY_LENGTH),
  importance: z.coerce.number<number>().min(1).max(5).describe("1 is trivia, 3 is useful, 5 must never be missed."),
  sources,
  quote: z.string().optional(),
  replaces: ids,
  links: ids,
});

const todo = z.object({
  title: z.string().trim().max(300),
  owner: z.string().optional().describe("A speaker's name."),
  priority: z.enum(["high", "normal", "low"]).optional(),
  sources,
});

export const RECORD = toolSpec({
  name: "record",
  description: "Stores what is worth keeping from this conversation.",
  args: z.object({
    memories: z.array(memory),
    todos: z.array(todo).optional(),
    done: ids.describe("The ids of open to-dos that are now done or dropped."),
    trouble: z
      .string()
      .optional()
      .describe(
        "A few words for an unsolved problem that people raised, if any. If recent troubles are listed, reuse one that fits.",
      ),
  }),
});

/** An entry that does not fit is dropped, and the rest are kept. */
const each = <Entry>(entry: z.ZodType<Entry>) =>
  z
    .array(z.unknown())
    .catch([])
    .transform((given) => given.flatMap((one) => entry.safeParse(one).data ?? []).slice(0, MAX_ENTRIES));

const recorded = z.object({
  memories: each(memory),
  todos: each(todo),
  done: each(z.string()),
  trouble: z.string().trim().max(80).optional().catch(undefined),
});

export type Recorded = z.infer<typeof recorded>;

/** Plain text and junk record nothing. */
export function recordsIn({ calls }: Answer): Recorded[] {
  const parse = (args: string) => tryJson(args, (_, value) => value ?? undefined);
  return calls
    .flatMap(({ name, args }) => (name === RECORD.name && recorded.safeParse(parse(args)).data) || [])
    .slice(0, MAX_ENTRIES);
}
