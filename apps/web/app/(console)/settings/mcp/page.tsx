import { Text } from "@mantine/core";
import { McpDialog } from "@/features/settings/mcp-dialog.tsx";
import type { Data } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { ActionButton, Caption, Code, DataTable, Empty, Page, Section, StateBadge } from "@/ui/index.ts";

type Tool = Data<"mcp.list">["servers"][number]["tools"][number];

const EXAMPLE = '{ "mcpServers": { "docs": { "url": "https://…/mcp" } } }';

const use = ({ isOffered, onlyReads }: Tool) =>
  isOffered ? (
    <StateBadge state={onlyReads ? "ok" : "pending"}>{onlyReads ? "only reads" : "irreversible"}</StateBadge>
  ) : (
    <StateBadge state="not offered" />
  );

export default async function Mcp() {
  const { version, servers } = await (await visit()).mcp.list();
  return (
    <Page
      title="MCP servers"
      description="Outside tools for Sessions, as this server finds them. The file that HEDDLE_MCP_CONFIG names lists them."
    >
      {servers.length === 0 && (
        <Empty title="There are no MCP servers" action={<Code>{EXAMPLE}</Code>}>
          Save a file like this one on the server, set HEDDLE_MCP_CONFIG to its path, and restart. It can start programs
          there, so the console cannot edit it.
        </Empty>
      )}
      {servers.map((server) => {
        const { name, state, fault, rules, tools } = server;
        return (
          <Section
            key={name}
            title={name}
            badge={<StateBadge state={state} color={fault ? "red" : undefined} />}
            description={`It may be used ${rules.place ? `in ${rules.place.join(", ")}` : "wherever neither the public nor guests can read"}.`}
            actions={
              <>
                {state !== "connected" && (
                  <ActionButton action="mcp.connect" input={{ name }} size="xs">
                    Connect now
                  </ActionButton>
                )}
                <McpDialog {...{ version, server }} />
              </>
            }
          >
            {fault && <Code>{fault}</Code>}
            <DataTable
              rows={tools}
              columns={[
                {
                  title: "Tool",
                  render: (tool) => (
                    <>
                      <Text fw={500}>{tool.name}</Text>
                      <Caption>{tool.description}</Caption>
                    </>
                  ),
                },
                {
                  title: "Roles that have it",
                  fit: true,
                  wide: true,
                  render: ({ roles, isOffered }) => (isOffered && roles.join(", ")) || "None",
                },
                { title: "Counts as", fit: true, render: use },
              ]}
            />
          </Section>
        );
      })}
    </Page>
  );
}
