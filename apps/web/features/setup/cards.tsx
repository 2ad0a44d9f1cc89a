import type { ReactNode } from "react";
import type { Data } from "@/server/types.ts";
import { Code, Copy } from "@/ui/index.ts";
import { Markdown } from "@/ui/markdown.tsx";
import { type Connection, ConnectionCard } from "./connection.tsx";
import { appParts } from "./github.tsx";
import { Invite } from "./invite.tsx";
import { ModelCard } from "./model-card.tsx";

/** A form's words are Heddle's own, so each of their links is live. */
function Words({ children }: { children?: string }) {
  const live = children?.match(/https:[^\s)]+/g)?.map((link) => URL.parse(link)?.href ?? "") ?? [];
  return children && <Markdown live={live}>{children}</Markdown>;
}

export function Card({ connection, ...parts }: { connection: Connection } & ReturnType<typeof appParts>) {
  const { name, title, steps, paste, connected, hasDms } = connection;
  const summary = (
    <>
      <Words>{connected}</Words>
      {hasDms && <Invite channel={name} title={title} />}
    </>
  );
  return (
    <ConnectionCard connection={connection} summary={summary} {...parts}>
      <Words>{steps}</Words>
      {paste && (
        <>
          <Code maxHeight={160}>{paste.text}</Code>
          <div>
            <Copy value={paste.text}>{`Copy the ${paste.called}`}</Copy>
          </div>
        </>
      )}
    </ConnectionCard>
  );
}

/** The model's, any that belong beside it, and then each Channel's. */
export function Cards({
  all,
  app,
  children,
}: {
  all: Data<"connections.list">;
  app: Data<"setup.get">["app"];
  children?: ReactNode;
}) {
  return (
    <>
      <ModelCard connection={all.model} providers={all.providers} />
      {children}
      {all.channels.map((each) => (
        <Card key={each.name} connection={each} {...appParts(each, app)} />
      ))}
    </>
  );
}
