import { forbidden, redirect } from "next/navigation";
import { perform } from "@/server/perform.ts";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { Empty, LinkButton, Page } from "@/ui/index.ts";

/** An MCP server's sign-in sends the browser back here. */
export default async function SignedIn({ searchParams }: PageProps) {
  if (!(await visit()).visitor.isAdmin) forbidden();
  const outcome = await perform("mcp.finishSignIn", { ...(await searchParams) });
  if (outcome.ok) redirect("/settings/mcp");
  return (
    <Page title="MCP servers">
      <Empty title="Heddle was not signed in" action={<LinkButton href="/settings/mcp">Begin again</LinkButton>}>
        {outcome.message}
      </Empty>
    </Page>
  );
}
