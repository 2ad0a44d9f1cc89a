import { notFound } from "next/navigation";
import { ApprovalCard, DoubtCard } from "@/features/approvals/cards.tsx";
import { StillWhileTyping } from "@/features/approvals/still.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { Empty, Filters, LinkButton, Live, Page, Pager } from "@/ui/index.ts";

const NONE = {
  waiting: [
    "Nothing waits for a decision",
    "When a Session wants to do what the policy leaves to a person, the exact action shows here.",
  ],
  decided: ["Nothing has been decided yet", "Approvals that were given, denied or left to expire are kept here."],
  rulings: ["There are no rulings yet", "When a Session asks a question of judgement, the answer is kept here."],
} as const;

const SHOWS = { decided: "Decided Approvals", rulings: "Rulings" };

export default async function Approvals({ searchParams }: PageProps) {
  const { approvals, doubts, show, id, next } = await (await visit()).approvals.list(await searchParams);
  if (id && approvals.length + doubts.length === 0) notFound();
  const [title, advice] = NONE[show ?? "waiting"];
  return (
    <Page
      title="Approvals"
      description="What you approve is exactly what is done, once."
      actions={id && <LinkButton href="/approvals">Show all</LinkButton>}
    >
      <Live />
      {!id && <Filters fields={[{ name: "show", label: "Show", options: SHOWS, all: "What is waiting" }]} />}
      {approvals.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
      <StillWhileTyping>
        {doubts.map((doubt) => (
          <DoubtCard key={doubt.id} doubt={doubt} />
        ))}
        {approvals.length + doubts.length === 0 && <Empty title={title}>{advice}</Empty>}
      </StillWhileTyping>
      <Pager next={next} />
    </Page>
  );
}
