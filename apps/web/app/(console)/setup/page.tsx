import { Stack } from "@mantine/core";
import { Cards } from "@/features/setup/cards.tsx";
import { FirstEvent } from "@/features/setup/first-event.tsx";
import { StartingPoint } from "@/features/setup/starting-point.tsx";
import { visit } from "@/server/visit.ts";
import { LinkButton, Live, Page } from "@/ui/index.ts";

export default async function Setup() {
  const heddle = await visit();
  const [all, setup] = await Promise.all([heddle.connections.list(), heddle.setup.get()]);
  return (
    <Stack maw={780}>
      <Page
        title="Set up Heddle"
        description="It needs a model and one Channel. Each is tried before it is saved, and works at once."
        actions={all.model.isOn && <LinkButton href="/">Go to the Overview</LinkButton>}
      >
        <Live />
        <StartingPoint policy={setup.policy} />
        <Cards all={all} app={setup.app} />
        <FirstEvent all={all} setup={setup} />
      </Page>
    </Stack>
  );
}
