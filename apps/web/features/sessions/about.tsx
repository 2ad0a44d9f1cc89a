import { Effects } from "@/features/activity/event.tsx";
import { duration, fullCost } from "@/features/work/figures.ts";
import { AUDIENCES, ThreadLink } from "@/features/work/places.tsx";
import type { Data } from "@/server/types.ts";
import { Facts } from "@/ui/facts.tsx";
import { IdLink } from "@/ui/id-link.tsx";
import { TextLink } from "@/ui/link.tsx";
import { Section } from "@/ui/page.tsx";
import { Time } from "@/ui/time.tsx";

export function About({
  data: { session, parent, artifacts, effects },
  isAdmin,
}: {
  data: Data<"sessions.get">;
  isAdmin: boolean;
}) {
  const role = `${session.role}, version ${session.roleVersion}`;
  const facts = {
    Role: isAdmin ? <TextLink href={`/roles/${session.role}`}>{role}</TextLink> : role,
    For: session.requester ?? "Nobody: a rule started it",
    "Steered by": session.steerers.join(", "),
    "Has read": session.hasRead.join(", "),
    Parent: parent && <IdLink id={parent.id}>{parent.brief}</IdLink>,
    Thread: session.thread && <ThreadLink thread={session.thread} />,
    Audience: AUDIENCES[session.visibility],
    Cause: <IdLink id={session.eventId}>The Event and its receipt</IdLink>,
    Started: <Time at={session.createdAt} />,
    Time: duration(session.durationMs),
    Cost: session.cost.calls > 0 && `${fullCost(session.cost)}${session.children > 0 ? ", with its children" : ""}`,
    Id: <IdLink id={session.id} />,
  };
  return (
    <>
      <Section title="About">
        <Facts facts={facts} />
      </Section>
      {artifacts.length > 0 && (
        <Section title="Artifacts">
          {artifacts.map(({ id, name }) => (
            <IdLink key={id} id={id}>
              {name}
            </IdLink>
          ))}
        </Section>
      )}
      {effects.length > 0 && (
        <Section title="Effects">
          <Effects effects={effects} />
        </Section>
      )}
    </>
  );
}
