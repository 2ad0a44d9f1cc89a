import { Button, Group, List, ListItem, Text, TextInput } from "@mantine/core";
import Form from "next/form";
import { ThreadLink } from "@/features/work/places.tsx";
import type { Data } from "@/server/types.ts";
import { Item, Section } from "@/ui/index.ts";
import { EventResult, EventSummary, Reason } from "./event.tsx";

type Explained = NonNullable<Data<"activity.list">["explained"]>;

function NeverCame({ explained: { isLink, thread }, isViewer }: { explained: Explained; isViewer: boolean }) {
  if (!isLink && !thread)
    return (
      <Text>
        That is neither a link to a comment or message nor an Event's id. In the comment's or message's menu, choose
        “Copy link”.
      </Text>
    );
  return (
    <div>
      <Text fw={600}>No Event has that link{isViewer && ", among those that you may read"}.</Text>
      <List fz="sm" mt={4}>
        {thread ? (
          <ListItem>
            Heddle does know <ThreadLink thread={thread} />. Look there for what it has heard.
          </ListItem>
        ) : (
          <ListItem>Heddle may not be there: install the App on that repository, or invite it to that chat.</ListItem>
        )}
        <ListItem>Its delivery may never have arrived. An admin can check the Channel under Settings.</ListItem>
        <ListItem>It may be older than Events are kept.</ListItem>
      </List>
    </div>
  );
}

export function Explain({ link, explained, isViewer }: { link?: string; explained?: Explained; isViewer: boolean }) {
  return (
    <Section title="Why did Heddle answer, or not?">
      <Form action="/activity" prefetch={false}>
        <Group gap="xs" wrap="nowrap">
          <TextInput
            key={link}
            name="link"
            defaultValue={link}
            aria-label="Link to a comment or message"
            placeholder="Paste a link to a comment or a chat message"
            flex={1}
          />
          <Button type="submit">Explain</Button>
        </Group>
      </Form>
      {explained?.isOwn && (
        <Text fw={600}>
          Heddle wrote that
          {explained.events.length > 0 ? ", in answer to this:" : " itself, and no Event is kept that it answers."}
        </Text>
      )}
      {explained?.events.length === 0 && !explained.isOwn && <NeverCame explained={explained} isViewer={isViewer} />}
      {explained?.events.map((event) => (
        <Item key={event.id} after={<EventResult event={event} />}>
          <EventSummary event={event} />
          <Text fw={500} mt={4}>
            <Reason event={event} />
          </Text>
        </Item>
      ))}
    </Section>
  );
}
