import { Text } from "@mantine/core";
import { ThreadLink } from "@/features/work/places.tsx";
import type { Data } from "@/server/types.ts";
import { duration, shortCost } from "@/ui/figures.ts";
import { IdLink, Item, Small, StateBadge } from "@/ui/index.ts";

type Session = Data<"sessions.list">["sessions"][number];

export function SessionState({ session: { state, waits }, isFull }: { session: Session; isFull?: boolean }) {
  return <StateBadge state={state}>{isFull && waits ? `${state} ${waits}` : state}</StateBadge>;
}

export const Brief = ({ session }: { session: Session }) => (
  <Text component="div" lineClamp={2}>
    <IdLink id={session.id}>{session.brief}</IdLink>
  </Text>
);

/** `isHere` leaves out the Thread, which the page is about. */
export function SessionItems({ sessions, isHere }: { sessions: Session[]; isHere?: boolean }) {
  return sessions.map((session) => (
    <Item key={session.id} after={<SessionState session={session} />}>
      <Brief session={session} />
      <Small>
        {session.role}
        {!isHere && session.thread && <ThreadLink thread={session.thread} />}
        {session.waits && `waits ${session.waits}`}
        {duration(session.durationMs)}
        {shortCost(session.cost)}
      </Small>
    </Item>
  ));
}
