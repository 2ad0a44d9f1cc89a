import { Effects } from "@/features/activity/event.tsx";
import { AUDIENCES, ThreadLink } from "@/features/work/places.tsx";
import type { Data } from "@/server/types.ts";
import { duration, fullCost } from "@/ui/figures.ts";
import { IdLink, Section, TextLink, Time } from "@/ui/index.ts";

export function factsOf({ session, parent }: Data<"sessions.get">, isAdmin: boolean) {
  const role = `${session.role}, version ${session.roleVersion}`;
  return {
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
}

export function Outputs({ artifacts, effects }: Data<"sessions.get">) {
  return (
    <>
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
