"use client";

import { Button } from "@mantine/core";
import { usePathname } from "next/navigation";
import { Empty, Page } from "@/ui/index.ts";

export default function Failed({ error }: { error: { digest?: string } }) {
  const said = /^said:(.*)/s.exec(error.digest ?? "")?.[1];
  const again = (
    <Button component="a" href={usePathname()} variant="default">
      Load it afresh
    </Button>
  );
  return (
    <Page title="Not shown">
      <Empty title="This page could not be shown" action={again}>
        {said ?? "Something went wrong. See the server's log."}
      </Empty>
    </Page>
  );
}
