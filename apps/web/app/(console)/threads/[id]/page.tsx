import { Group, Loader, Paper, Text } from "@mantine/core";
import { SessionItems } from "@/features/sessions/summary.tsx";
import { Conversation } from "@/features/threads/conversation.tsx";
import { Drafts } from "@/features/threads/drafts.tsx";
import { Talk } from "@/features/threads/talk.tsx";
import { AUDIENCES, channelName, PlaceName } from "@/features/work/places.tsx";
import { Words } from "@/features/work/words.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import {
  Columns,
  Empty,
  IdLink,
  LinkButton,
  Live,
  More,
  OutLink,
  Page,
  Section,
  StateBadge,
  TextLink,
  Time,
} from "@/ui/index.ts";

const KINDS = {
  issue: "Issue",
  pull: "Pull request",
  review_thread: "Review thread",
  discussion: "Discussion",
  branch: "Branch",
  repository: "Repository",
  thread: "Chat thread",
  chat: "Chat",
};

export default async function ThreadPage({ params, searchParams }: PageProps<"id">) {
  const [heddle, { id }, query] = await Promise.all([visit(), params, searchParams]);
  const { thread, state, statuses, isOwn, events, posts, next, sessions, sessionsCut, relatedCut, related } =
    await heddle.threads.get({
      ...query,
      id,
    });
  const { place } = thread;
  const facts = {
    Kind: KINDS[thread.kind],
    Place: <TextLink href={`/threads?place=${encodeURIComponent(place.id)}`}>{place.name}</TextLink>,
    Audience: isOwn ? "You, operators and admins" : AUDIENCES[place.visibility],
    Original: thread.url && <OutLink href={thread.url}>Open in {channelName(place.channel)}</OutLink>,
    Begun: <Time at={thread.createdAt} />,
    Id: <IdLink id={id} />,
  };
  return (
    <Page
      title={thread.title || thread.name}
      badge={thread.muted && <StateBadge state="muted" />}
      description={<PlaceName place={place}>{thread.name}</PlaceName>}
    >
      <Live />
      <Columns
        facts={facts}
        aside={
          <>
            {sessions.length > 0 && (
              <Section title="Sessions">
                <SessionItems sessions={sessions} isHere />
                <More cut={sessionsCut} which="latest" />
              </Section>
            )}
            {related.length > 0 && (
              <Section title="In the same pull request">
                {related.map((each) => (
                  <IdLink key={each.id} id={each.id}>{`${KINDS[each.kind]}: ${each.title || each.name}`}</IdLink>
                ))}
                <More cut={relatedCut} which="earliest" />
              </Section>
            )}
          </>
        }
      >
        {next && <LinkButton href={`/threads/${id}?before=${next}`}>Earlier</LinkButton>}
        {events.length + posts.length > 0 ? (
          <Conversation events={events} posts={posts} threadId={id} isOwn={isOwn} />
        ) : (
          <Empty title="Nothing has been said here">Mention Heddle in this Thread to begin.</Empty>
        )}
        {statuses.map(({ slot, text }) => (
          <Paper key={slot} component="section" aria-label="Progress" withBorder p="sm" c="dimmed">
            <Words of={id}>{text}</Words>
          </Paper>
        ))}
        {query.before && <LinkButton href={`/threads/${id}`}>Latest</LinkButton>}
        {!query.before && (isOwn || state === "working") && <Drafts threadId={id} />}
        <Group gap="xs" role="status" c="dimmed" display={state === "working" || state === "paused" ? "flex" : "none"}>
          {state === "working" && <Loader size="xs" type="dots" />}
          {state === "paused" ? "Heddle is paused, and will answer once it is resumed." : "Heddle is at work."}
        </Group>
        {isOwn ? (
          <Talk threadId={id} />
        ) : (
          <Text c="dimmed">
            To take part, write in {thread.name}, or{" "}
            <TextLink href="/threads">begin a conversation of your own</TextLink>.
          </Text>
        )}
      </Columns>
    </Page>
  );
}
