import { Brief, SessionState } from "@/features/sessions/summary.tsx";
import { Advice } from "@/features/work/advice.tsx";
import { channelField, placeField, ThreadLink } from "@/features/work/places.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { duration, shortCost } from "@/ui/figures.ts";
import { DataTable, Filters, Live, Nothing, Page, Pager, Small, TalkButton, Time } from "@/ui/index.ts";

export default async function Sessions({ searchParams }: PageProps) {
  const { sessions, next, places, roles } = await (await visit()).sessions.list(await searchParams);
  return (
    <Page title="Sessions" description="Each piece of work that took more than a quick answer.">
      <Live />
      <Filters
        fields={[
          { name: "state", label: "State", options: ["running", "waiting", "done", "stopped", "failed"] },
          { name: "role", label: "Role", options: roles },
          channelField(places),
          placeField(places),
        ]}
      />
      <DataTable
        rows={sessions}
        columns={[
          {
            title: "Session",
            render: (session) => (
              <>
                <Brief session={session} />
                <Small>
                  {session.role}
                  {session.thread && <ThreadLink thread={session.thread} isTitled />}
                  {session.requester && `for ${session.requester}`}
                  {session.children > 0 && `${session.children} ${session.children === 1 ? "child" : "children"}`}
                  {session.waits && `waits ${session.waits}`}
                </Small>
              </>
            ),
          },
          { title: "State", fit: true, render: (session) => <SessionState session={session} /> },
          { title: "Time", figure: true, wide: true, render: ({ durationMs }) => duration(durationMs) },
          { title: "Cost", figure: true, wide: true, render: ({ cost }) => shortCost(cost) },
          { title: "Started", fit: true, wide: true, render: ({ createdAt }) => <Time at={createdAt} /> },
        ]}
        empty={
          <Nothing title="No Sessions yet" action={<TalkButton />}>
            <Advice>Ask Heddle to look into something. What takes more than a quick answer becomes a Session.</Advice>
          </Nothing>
        }
      />
      <Pager next={next} />
    </Page>
  );
}
