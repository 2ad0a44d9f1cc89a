import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Data } from "@/server/types.ts";
import { Facts, OutLink } from "@/ui/index.ts";
import type { Connection } from "./connection.tsx";
import { CreateApp } from "./create-app.tsx";

type Parts = { summary?: ReactNode; shortcut?: ReactNode };

/** GitHub's card can create the App, and leads to its repositories. */
export function appParts({ name, fields, mention }: Connection, app: Data<"setup.get">["app"]): Parts {
  if (name !== "github") return {};
  const facts = {
    "Answers to": mention,
    "Hears by": fields.some(({ isForWebhooks, isSet }) => isForWebhooks && isSet) ? "Webhooks" : "Polling",
    Repositories: (
      <Text>
        {app.repositories || "None yet"} · <OutLink href={app.installUrl}>Choose repositories</OutLink>
      </Text>
    ),
  };
  return {
    summary: <Facts facts={facts} />,
    shortcut: <CreateApp address={app.address} isReachable={app.isReachable} />,
  };
}
