import { Text } from "@mantine/core";
import { NewToken } from "@/features/settings/secret-dialogs.tsx";
import { visit } from "@/server/visit.ts";
import { ActionButton, Caption, DataTable, Empty, Page, StateBadge, Time } from "@/ui/index.ts";

export default async function Tokens() {
  const heddle = await visit();
  const { tokens } = await heddle.tokens.list();
  return (
    <Page
      title="Tokens"
      description="Keys to the HTTP API. Only their hashes are kept."
      actions={<NewToken origin={heddle.origin} />}
    >
      <DataTable
        rows={tokens}
        columns={[
          {
            title: "Token",
            render: ({ name, actor }) => (
              <>
                <Text fw={600}>{name}</Text>
                <Caption>Acts as {actor}</Caption>
              </>
            ),
          },
          { title: "Scopes", fit: true, render: ({ scopes }) => scopes.join(", ") },
          {
            title: "Made",
            fit: true,
            wide: true,
            render: ({ author, createdAt }) => (
              <>
                <Time at={createdAt} /> by {author}
              </>
            ),
          },
          {
            title: "Last used",
            fit: true,
            wide: true,
            render: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : "Never"),
          },
          {
            title: "",
            fit: true,
            render: ({ name, revokedAt }) =>
              revokedAt ? (
                <StateBadge state="revoked" />
              ) : (
                <ActionButton
                  action="tokens.revoke"
                  input={{ name }}
                  size="xs"
                  color="red"
                  confirm={`Whatever uses ${name} is refused from now on.`}
                >
                  Revoke
                </ActionButton>
              ),
          },
        ]}
        empty={
          <Empty title="There are no tokens">
            Make one for each script or service that talks to Heddle, so that each can be revoked alone.
          </Empty>
        }
      />
    </Page>
  );
}
