import { Badge, Group, Text } from "@mantine/core";
import { SpaceDialog } from "@/features/settings/space-dialog.tsx";
import type { Data } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { ActionButton, Empty, Page, Section } from "@/ui/index.ts";

const SHOWN = 100;

const VISIBILITIES = { public: "public", team: "team-wide", restricted: "private" };

function Places({ places, inSpace }: { places: Data<"spaces.list">["apart"]; inSpace?: boolean }) {
  return (
    <Group gap={6}>
      {places.slice(0, SHOWN).map(({ id, name, channel, visibility, onlyFeeds }) => (
        <Badge key={id} variant="default" size="lg" fw={500} fz="sm">
          {name}{" "}
          <Text span c="dimmed" fz="xs">
            {channel}, {VISIBILITIES[visibility]}
            {inSpace && onlyFeeds && ", only feeds it"}
          </Text>
        </Badge>
      ))}
      {places.length > SHOWN && <Text c="dimmed">and {places.length - SHOWN} more</Text>}
    </Group>
  );
}

export default async function Spaces() {
  const { version, spaces, apart, patterns } = await (await visit()).spaces.list();
  return (
    <Page
      title="Spaces"
      description="Repositories and chats that share one Audience. One that is public or has guests feeds its space, and never reads from it."
      actions={<SpaceDialog {...{ version, patterns }} taken={spaces.map(({ name }) => name)} />}
    >
      {spaces.length === 0 && (
        <Empty title="There are no spaces">
          Each private repository and chat keeps its words to itself. Make a space so that, say, a team's channel can
          ask about its private code.
        </Empty>
      )}
      {spaces.map(({ name, members, places }) => (
        <Section
          key={name}
          title={name}
          description={members
            .map(({ place, visibility }) => (visibility ? `${place} (while ${VISIBILITIES[visibility]})` : place))
            .join(", ")}
          actions={
            <>
              <SpaceDialog {...{ version, patterns }} space={{ name, members }} />
              <ActionButton
                action="policy.change"
                input={{ base: version, changes: [{ path: ["spaces", name] }], note: `Remove the space ${name}` }}
                size="xs"
                confirm="Its repositories and chats will keep their words to themselves again."
              >
                Remove
              </ActionButton>
            </>
          }
        >
          {places.length > 0 ? (
            <Places places={places} inSpace />
          ) : (
            <Text c="dimmed">Nothing that Heddle has joined matches it yet.</Text>
          )}
        </Section>
      ))}
      {apart.length > 0 && (
        <Section
          title="In no space"
          description="What is public may be told anywhere, and what is team-wide in other team-wide chats."
        >
          <Places places={apart} />
        </Section>
      )}
    </Page>
  );
}
