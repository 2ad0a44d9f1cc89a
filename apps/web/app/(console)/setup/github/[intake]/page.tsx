import { forbidden, redirect } from "next/navigation";
import { perform } from "@/server/perform.ts";
import type { Data, PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { Empty, LinkButton, Page } from "@/ui/index.ts";

/** GitHub sends the browser here once it has created the App. */
export default async function AppCreated({ params, searchParams }: PageProps<"intake">) {
  if (!(await visit()).visitor.isAdmin) forbidden();
  const outcome = await perform("setup.finishApp", { ...(await searchParams), ...(await params) });
  if (outcome.ok) redirect((outcome.result as Data<"setup.finishApp">).installUrl);
  return (
    <Page title="The GitHub App">
      <Empty title="The App was not connected" action={<LinkButton href="/setup">Back to the setup guide</LinkButton>}>
        {outcome.message}
      </Empty>
    </Page>
  );
}
