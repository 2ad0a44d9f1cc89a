import { Stack } from "@mantine/core";
import { Card, Cards } from "@/features/setup/cards.tsx";
import { ModelCard } from "@/features/setup/model-card.tsx";
import { visit } from "@/server/visit.ts";
import { LinkButton, Page } from "@/ui/index.ts";

export default async function Connections() {
  const heddle = await visit();
  const [all, setup] = await Promise.all([heddle.connections.list(), heddle.setup.get()]);
  return (
    <Stack maw={780}>
      <Page
        title="Connections"
        description="Secrets are encrypted and never shown again. The environment wins."
        actions={<LinkButton href="/setup">Open the setup guide</LinkButton>}
      >
        <Cards all={all} app={setup.app}>
          {(all.model.isOn || all.fallback.isStored) && (
            <ModelCard connection={all.fallback} providers={all.providers} />
          )}
        </Cards>
        <Card connection={all.search} />
        <Card connection={all.signIn} />
      </Page>
    </Stack>
  );
}
