"use client";

import { Group, NavLink, Paper, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, StateBadge, Time } from "@/ui/index.ts";

type Props = {
  versions: { version: number; author: string; createdAt: Date; note?: string | null }[];
  chosen: number;
  latest?: number;
  /** The address of a version, but for its number. */
  href: string;
  children: ReactNode;
};

/** A text's versions, beside the one that is chosen. */
export function Versions({ versions, chosen, latest, href, children }: Props) {
  return (
    <Group align="flex-start">
      <Paper
        component="nav"
        aria-label="Versions"
        withBorder
        flex="1 1 15rem"
        miw={0}
        mah={{ base: 240, md: "75vh" }}
        style={{ overflowY: "auto" }}
      >
        {versions.map(({ version, author, createdAt, note }) => (
          <NavLink
            key={version}
            component={Link}
            href={`${href}${version}`}
            active={version === chosen}
            aria-current={version === chosen ? "page" : undefined}
            label={`Version ${version}${note ? `: ${note}` : ""}`}
            description={
              author === "heddle" ? (
                "Came with Heddle"
              ) : (
                <>
                  {author}, <Time at={createdAt} />
                </>
              )
            }
            rightSection={version === latest && <StateBadge state="ok">In force</StateBadge>}
          />
        ))}
      </Paper>
      <Stack flex="3 1 28rem" miw={0}>
        {children}
      </Stack>
    </Group>
  );
}
