import { Button, Group, Paper, Text } from "@mantine/core";
import { ThreadLink } from "@/features/work/places.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { size } from "@/ui/figures.ts";
import { Code, Diff, IdLink, LinkButton, Page, Small, Time } from "@/ui/index.ts";

export default async function ArtifactPage({ params, searchParams }: PageProps<"id">) {
  const [heddle, { id }, query] = await Promise.all([visit(), params, searchParams]);
  const { artifact, preview, part, parts } = await heddle.artifacts.get({ ...query, id });
  const { name, bytes, session, thread, createdAt } = artifact;
  const Preview = /^@@ -\d/m.test(preview) ? Diff : Code;
  return (
    <Page
      title={name}
      description={
        <Small>
          {size(bytes)}
          {session && <IdLink id={session.id}>{session.brief}</IdLink>}
          {thread && <ThreadLink thread={thread} />}
          <Time at={createdAt} />
        </Small>
      }
      actions={
        <Button component="a" href={`/artifacts/${id}/download`} download>
          Download
        </Button>
      }
    >
      <Paper withBorder p="xs">
        <Preview key={part} maxHeight={640}>
          {preview}
        </Preview>
      </Paper>
      {parts > 1 && (
        <Group gap="xs" justify="flex-end">
          <Text c="dimmed">{`Part ${part} of ${parts}`}</Text>
          {part > 1 && <LinkButton href={`/artifacts/${id}?part=${part - 1}`}>Previous</LinkButton>}
          {part < parts && <LinkButton href={`/artifacts/${id}?part=${part + 1}`}>Next</LinkButton>}
          {part + 1 < parts && <LinkButton href={`/artifacts/${id}?part=${parts}`}>Last</LinkButton>}
        </Group>
      )}
    </Page>
  );
}
