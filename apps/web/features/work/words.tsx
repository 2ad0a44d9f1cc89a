import { visit } from "@/server/visit.ts";
import { Markdown } from "@/ui/markdown.tsx";

/** Markdown under the rule for links. `of` is the id of the Thread, Session or Turn in which it was written. */
export async function Words({ of, children: text }: { of?: string; children: string }) {
  const { addresses } = await visit();
  return <Markdown live={await addresses.live({ text, of })}>{text}</Markdown>;
}
