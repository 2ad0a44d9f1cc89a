import { z } from "zod";
import { tryJson } from "../../json.ts";

export const textOrParts = z
  .string()
  .or(z.array(z.object({ text: z.string().optional() })).transform((all) => all.map(({ text }) => text).join("")))
  .nullish();

const piece = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});
const words = z.string().nullish().catch(undefined);
const detail = z.looseObject({ text: words, summary: words });
const delta = z.object({
  content: textOrParts,
  refusal: words,
  reasoning: words,
  reasoning_content: words,
  reasoning_details: z.array(detail).nullish().catch(undefined),
  tool_calls: z.array(piece).nullish(),
});
const choice = z.object({ delta: delta.nullish(), finish_reason: words, error: z.unknown().optional() });
const chunk = z.object({ choices: z.array(choice).nullish(), usage: z.unknown().optional() });

type Piece = z.infer<typeof piece>;
type Detail = z.infer<typeof detail>;
type Call = Omit<Piece, "function"> & { function: { name: string; arguments: string } };

const JOINED = ["content", "refusal", "reasoning", "reasoning_content"] as const;

/** The chunks of Chat Completions, as the completion that they spell. */
export async function gatherChunks(events: AsyncIterable<unknown>, onText: (soFar: string) => void) {
  const said: Partial<Record<(typeof JOINED)[number], string>> = {};
  const calls: Call[] = [];
  const details: Detail[] = [];
  let finish_reason: string | undefined;
  let usage: unknown;
  for await (const event of events) {
    const sent = chunk.parse(event);
    const [first] = sent.choices ?? [];
    if (first?.error) return { choices: [first] };
    usage = sent.usage ?? usage;
    finish_reason = first?.finish_reason || finish_reason;
    if (!first?.delta) continue;
    const { delta: added } = first;
    for (const field of JOINED) if (added[field] != null) said[field] = (said[field] ?? "") + added[field];
    for (const each of added.tool_calls ?? []) addToCalls(calls, each);
    for (const each of added.reasoning_details ?? []) addToDetails(details, each);
    if (added.content) onText(said.content ?? "");
  }
  const message = { ...said, tool_calls: calls, reasoning_details: details[0] && details };
  return finish_reason ? { choices: [{ finish_reason, message }], usage } : undefined;
}

/** OpenAI numbers its calls. Others give no index, or 0 to all, and then a call begins where a name is given anew. */
function addToCalls(calls: Call[], { index, id, function: made, extra_content }: Piece): void {
  const name = made?.name ?? "";
  const given = made?.arguments ?? "";
  const args = typeof given === "string" ? given : JSON.stringify(given);
  const numbered = calls.filter((call) => index == null || call.index === index);
  const open = numbered.findLast((call) => id && call.id === id) ?? numbered.at(-1);
  const isAnother = ({ id: known, function: so }: Call) =>
    name !== so.name || (id && id !== known) || (args && tryJson(so.arguments) !== undefined);
  if (!open || (name && open.function.name && isAnother(open))) {
    calls.push({ index, id, function: { name, arguments: args }, extra_content });
    return;
  }
  open.id ||= id;
  open.function.name ||= name;
  open.function.arguments += args;
  open.extra_content ??= extra_content;
}

/** A signature comes after the words that it signs, and holds only for all of them together. */
function addToDetails(details: Detail[], added: Detail): void {
  const last = details.at(-1);
  const field = added.type === "reasoning.text" ? "text" : added.type === "reasoning.summary" && "summary";
  if (!field || !last || last.type !== added.type || last.index !== added.index || last.signature) {
    details.push(added);
    return;
  }
  const given = Object.entries(added).filter(([, value]) => value);
  Object.assign(last, Object.fromEntries(given), { [field]: (last[field] ?? "") + (added[field] ?? "") });
}
