import { AddMemory } from "@/features/memory/add.tsx";
import { KINDS, MemorySummary } from "@/features/memory/summary.tsx";
import { Advice } from "@/features/work/advice.tsx";
import { placeField } from "@/features/work/places.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { Caption, DataTable, Filters, Live, Nothing, Page, Pager, TextLink } from "@/ui/index.ts";

export default async function Memories({ searchParams }: PageProps) {
  const [heddle, params] = await Promise.all([visit(), searchParams]);
  const { memories, next, places } = await heddle.memory.list(params);
  const choices = heddle.visitor.level === "viewer" ? undefined : await heddle.memory.places();
  return (
    <Page
      title="Memory"
      description="What Heddle keeps for later, and who told it."
      actions={choices && <AddMemory places={choices} place={params.place?.toString()} />}
    >
      {/* A search may call the embedding model, so it is not repeated unasked. */}
      {!params.q && <Live />}
      <Filters
        fields={[
          { name: "q", label: "Search", placeholder: "What does Heddle know about…" },
          { name: "kind", label: "Kind", options: KINDS },
          placeField(places),
          { name: "show", label: "Show", options: { pinned: "Pinned" } },
        ]}
      />
      <DataTable
        rows={memories}
        columns={[
          { title: "Memory", render: (memory) => <MemorySummary memory={memory} /> },
          { title: "Kind", fit: true, render: ({ kind }) => KINDS[kind] },
          { title: "Importance", figure: true, wide: true, render: ({ importance }) => `${importance} of 5` },
        ]}
        empty={
          <Nothing title="No Memories yet">
            {choices && "Add one here. "}
            <Advice>
              In a repository or chat where you are trusted, tell Heddle “remember that releases freeze on Thursdays”.
            </Advice>
          </Nothing>
        }
      />
      {params.q && (
        <Caption>
          These are the best matches, as Heddle would find them.{" "}
          <TextLink href={`/search?${new URLSearchParams({ kind: "memory", q: String(params.q) })}`}>Search</TextLink>{" "}
          finds all, and parts of words too.
        </Caption>
      )}
      <Pager next={next} />
    </Page>
  );
}
