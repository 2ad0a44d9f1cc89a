import { Advice } from "@/features/work/advice.tsx";
import { placeField, ThreadLink } from "@/features/work/places.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { size } from "@/ui/figures.ts";
import { DataTable, Filters, IdLink, Live, Nothing, Page, Pager, Small, Time } from "@/ui/index.ts";

export default async function Artifacts({ searchParams }: PageProps) {
  const { artifacts, next, places } = await (await visit()).artifacts.list(await searchParams);
  return (
    <Page title="Artifacts" description="Logs, files and results that were too large for a prompt, kept whole.">
      <Live />
      <Filters fields={[placeField(places)]} />
      <DataTable
        rows={artifacts}
        columns={[
          {
            title: "Artifact",
            render: ({ id, name, thread }) => (
              <>
                <IdLink id={id}>{name}</IdLink>
                <Small>{thread && <ThreadLink thread={thread} />}</Small>
              </>
            ),
          },
          {
            title: "Session",
            wide: true,
            render: ({ session }) => session && <IdLink id={session.id}>{session.brief}</IdLink>,
          },
          { title: "Size", figure: true, render: ({ bytes }) => size(bytes) },
          { title: "Made", fit: true, render: ({ createdAt }) => <Time at={createdAt} /> },
        ]}
        empty={
          <Nothing title="No Artifacts yet">
            <Advice>When a Session reads something too long for its context, such as a CI log, it is kept here.</Advice>
          </Nothing>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
