import { Box, SimpleGrid, Text } from "@mantine/core";
import { redirect } from "next/navigation";
import { Charts } from "@/features/overview/charts.tsx";
import { Health } from "@/features/overview/health.tsx";
import { Needs } from "@/features/overview/needs.tsx";
import { SessionItems } from "@/features/sessions/summary.tsx";
import { Advice } from "@/features/work/advice.tsx";
import { Words } from "@/features/work/words.tsx";
import { visit } from "@/server/visit.ts";
import { Empty, LinkButton, Live, Page, Section, TalkButton, TextLink, Time } from "@/ui/index.ts";

export default async function Overview() {
  const heddle = await visit();
  const { isAdmin } = heddle.visitor;
  const { needs, health, live, liveCount, isSetUp, ...charts } = await heddle.overview.get();
  if (isAdmin && !isSetUp) redirect("/setup");
  const bulletin = health && (await heddle.bulletins.list({ limit: 1 })).bulletins[0];
  return (
    <Page
      title="Overview"
      description={!health && "Of the repositories and chats that you may read."}
      actions={<TalkButton />}
    >
      <Live />
      <SimpleGrid cols={{ base: 1, md: health ? 3 : 1 }}>
        <Box display="grid" miw={0} style={{ gridColumn: health && "1 / -2" }}>
          <Needs needs={needs} />
        </Box>
        {health && <Health health={health} isAdmin={isAdmin} />}
      </SimpleGrid>
      {charts.days.some(({ turns, sessions, failed, tokens }) => turns + sessions + failed + tokens > 0) ? (
        <Charts {...charts} />
      ) : (
        <Empty
          title={`No work in the last ${charts.days.length} days`}
          action={isAdmin && <LinkButton href="/setup">Open the setup guide</LinkButton>}
        >
          <Advice>
            Talk to Heddle here, or in a repository or chat that it is in. Its work, reply time and spend are then
            charted.
          </Advice>
        </Empty>
      )}
      <SimpleGrid cols={{ base: 1, md: health ? 2 : 1 }}>
        <Section
          title="Under way"
          actions={
            <TextLink href="/sessions">
              {liveCount > live.length ? `All Sessions (${liveCount} live)` : "All Sessions"}
            </TextLink>
          }
        >
          {live.length > 0 ? (
            <SessionItems sessions={live} />
          ) : (
            <Text c="dimmed">Nothing just now. Hand Heddle a task, and watch it here.</Text>
          )}
        </Section>
        {health && (
          <Section
            title="Latest Bulletin"
            description={bulletin && <Time at={bulletin.to} />}
            actions={bulletin && <TextLink href="/bulletins">All Bulletins</TextLink>}
          >
            {bulletin ? (
              <Words>{bulletin.text}</Words>
            ) : (
              <Text c="dimmed">None yet. Heddle writes one after each day with any work in it.</Text>
            )}
          </Section>
        )}
      </SimpleGrid>
    </Page>
  );
}
