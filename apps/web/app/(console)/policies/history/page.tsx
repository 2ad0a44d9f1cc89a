import { Versions } from "@/features/policy/versions.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { ActionButton, Code, Copy, Diff, Page, Section } from "@/ui/index.ts";

export default async function History({ searchParams }: PageProps) {
  const { versions, latest, chosen, diff, rollback, exact } = await (await visit()).policy.history(await searchParams);
  const { version, source, note } = chosen;
  return (
    <Page
      title="History"
      description="Every save of the policy is a version. Rolling back adds one too, so nothing is lost."
    >
      <Versions {...{ versions, latest }} chosen={version} href="/policies/history?version=">
        {diff && (
          <Section title={`What version ${version} changed`} description={note}>
            <Diff>{diff}</Diff>
          </Section>
        )}
        {rollback && (
          <Section
            title="What rolling back would change"
            actions={
              <ActionButton
                action="policy.rollBack"
                input={{ version, base: latest }}
                confirm={`Version ${version} comes into force at once, as version ${latest + 1}.${exact ? " Today's admins and prices stay." : ""}`}
                goTo="/policies/history"
                variant="filled"
              >
                Roll back to version {version}
              </ActionButton>
            }
          >
            <Diff>{rollback}</Diff>
          </Section>
        )}
        {exact && (
          <Section
            title="Its admins or prices were different"
            description="Rolling back keeps today's. Its exact text would also change this."
            actions={
              <ActionButton
                action="policy.rollBack"
                input={{ version, base: latest, exact: true }}
                confirm={`The admins and prices of version ${version} come into force too. Whoever is no longer an admin loses their sign-ins and tokens.`}
                goTo="/policies/history"
                color="red"
              >
                Restore its exact text
              </ActionButton>
            }
          >
            <Diff>{exact}</Diff>
          </Section>
        )}
        <Section title={`Version ${version} in full`} actions={<Copy value={source} />}>
          <Code>{source}</Code>
        </Section>
      </Versions>
    </Page>
  );
}
