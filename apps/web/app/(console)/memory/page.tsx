import { KINDS, MemorySummary } from "@/features/memory/summary.tsx";
import { placeField } from "@/features/work/places.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { DataTable, Filters, Live, Nothing, Page, Pager, TalkButton } from "@/ui/index.ts";

export default async function Memories({ searchParams }: PageProps) {
  const [heddle, params] = await Promise.all([visit(), searchParams]);
  const { memories, next, places } = await heddle.memory.list(params);
  return (
    <Page title="Memory" description="What Heddle keeps for later, and who told it.">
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
          <Nothing title="Heddle remembers nothing yet" action={<TalkButton />}>
            Tell it “remember that releases freeze on Thursdays”. It also keeps decisions from conversations that it
            takes part in.
          </Nothing>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
