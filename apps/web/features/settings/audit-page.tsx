"use client";

import { Alert, Button, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Data } from "@/server/types.ts";
import { Page, useAction } from "@/ui/index.ts";

function Verdict({ verdict }: { verdict: Data<"audit.verify"> }) {
  if (!verdict.ok)
    return (
      <Alert color="red" title="The record has been altered">
        {verdict.message}
      </Alert>
    );
  const { entries, hash, otherRoots } = verdict;
  return (
    <Alert
      color={otherRoots.length > 0 ? "yellow" : "green"}
      title={`Intact up to entry ${entries.toLocaleString("en")}`}
      style={{ overflowWrap: "anywhere" }}
    >
      <Text>Every entry is signed, and follows from the one before. The last hash is {hash}.</Text>
      {otherRoots.map((root) => (
        <Text key={root}>
          Some are signed under the root key {root}, which is not this server's. Trust them only if you know it.
        </Text>
      ))}
    </Alert>
  );
}

/** The audit log's page, around its entries. */
export function AuditPage({ children }: { children: ReactNode }) {
  const [verdict, setVerdict] = useState<Data<"audit.verify">>();
  const { run, isBusy } = useAction("audit.verify", { onDone: setVerdict });
  return (
    <Page
      title="Audit log"
      description="Every tool call, Effect, decision and change of settings, chained and signed. It holds hashes, and nobody's words."
      actions={
        <>
          <Button variant="default" loading={isBusy} onClick={() => void run()}>
            Verify
          </Button>
          <Button variant="default" component="a" href="/settings/audit/export" download>
            Export
          </Button>
        </>
      }
    >
      {verdict && <Verdict verdict={verdict} />}
      {children}
    </Page>
  );
}
