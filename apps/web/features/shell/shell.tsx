"use client";

import { Anchor, AppShell, Box, Burger, Group, NavLink, Text, TextInput } from "@mantine/core";
import { useDisclosure, useHotkeys } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import Form from "next/form";
import { usePathname } from "next/navigation";
import { type ReactNode, useRef } from "react";
import { Link, Tabs } from "@/ui/index.ts";
import type { Level } from "../../../../core/rights/levels.ts";
import { Account, SchemeSwitch } from "./account.tsx";
import { LeftOut } from "./left-out.tsx";
import { groupsFor, locate } from "./navigation.ts";
import { Visitor } from "./visitor.ts";

type Props = { actor: string; level: Level; notice: ReactNode; children: ReactNode };

export function Shell({ actor, level, notice, children }: Props) {
  const [isOpen, { toggle, close }] = useDisclosure();
  const groups = groupsFor(level);
  const here = locate(groups, usePathname());
  return (
    <AppShell
      header={{ height: 52 }}
      navbar={{ width: 200, breakpoint: "sm", collapsed: { mobile: !isOpen } }}
      padding="md"
    >
      <AppShell.Header>
        <Group h="100%" px="md" gap="sm" wrap="nowrap">
          <Anchor href="#content" className="skip-link">
            Skip to the content
          </Anchor>
          <Burger opened={isOpen} onClick={toggle} hiddenFrom="sm" size="sm" aria-label="Navigation" />
          <Group gap="xs" w={{ sm: 188 }} wrap="nowrap">
            <img src="/icon.svg" alt="" width={26} height={26} />
            <Text fw={600} size="lg" visibleFrom="sm">
              Heddle
            </Text>
          </Group>
          <Search />
          <SchemeSwitch />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="xs" aria-label="Main" visibleFrom={isOpen ? undefined : "sm"}>
        <AppShell.Section grow>
          {groups.map((group) => (
            <NavLink
              key={group.label}
              component={Link}
              href={group.tabs[0].href}
              label={group.label}
              leftSection={<group.icon size={18} stroke={1.6} />}
              active={group === here?.group}
              aria-current={group === here?.group || undefined}
              onClick={close}
              bdrs="sm"
            />
          ))}
        </AppShell.Section>
        <Account actor={actor} level={level} />
      </AppShell.Navbar>
      <AppShell.Main id="content">
        <Box maw={1280} mx="auto">
          {notice}
          <LeftOut />
          {here && here.group.tabs.length > 1 && (
            <Tabs label={here.group.label} tabs={here.group.tabs} current={here.tab.href} />
          )}
          <Visitor value={actor}>{children}</Visitor>
        </Box>
      </AppShell.Main>
    </AppShell>
  );
}

function Search() {
  const box = useRef<HTMLInputElement>(null);
  useHotkeys(["/", "mod+K"].map((keys) => [keys, () => box.current?.select()]));
  return (
    <Form action="/search" prefetch={false} role="search" style={{ flex: 1, minWidth: 0 }}>
      <TextInput
        ref={box}
        name="q"
        type="search"
        aria-label="Search everything"
        placeholder="Words, an id or a link"
        leftSection={<IconSearch size={16} />}
        maw={480}
      />
    </Form>
  );
}
