import { Alert } from "@mantine/core";
import { ServerCard } from "@/features/mcp/server-card.tsx";
import { ServerDialog } from "@/features/mcp/server-dialog.tsx";
import { visit } from "@/server/visit.ts";
import { Empty, Live, Page } from "@/ui/index.ts";

export default async function Mcp() {
  const { mcp } = await visit();
  const { servers, fileFault } = await mcp.list();
  const forms = await mcp.forms();
  return (
    <Page
      title="MCP servers"
      description="Outside tools for Sessions, such as your tracker's or your wiki's."
      actions={<ServerDialog callback={forms.callback} />}
    >
      <Live />
      {fileFault && (
        <Alert
          color="red"
          title="The file has a mistake, so the servers that it listed before stay"
          style={{ whiteSpace: "pre-wrap" }}
        >
          {fileFault}
        </Alert>
      )}
      {servers.length === 0 && (
        <Empty title="There are no MCP servers">
          Add a remote one by its address. One that runs a command on Heddle's machine goes in the file that
          HEDDLE_MCP_CONFIG names.
        </Empty>
      )}
      {servers.map((server) => (
        <ServerCard key={`${server.source} ${server.name}`} {...{ server, forms }} />
      ))}
    </Page>
  );
}
