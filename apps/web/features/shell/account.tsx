"use client";

import { ActionIcon, Box, Group, Text, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { IconContrast, IconLogout } from "@tabler/icons-react";
import { signOut } from "next-auth/react";

export function Account({ actor, level }: { actor: string; level: string }) {
  async function leave() {
    await signOut({ redirect: false });
    sessionStorage.clear();
    location.assign("/sign-in");
  }
  return (
    <Group p="xs" gap="xs" wrap="nowrap">
      <Box flex={1} miw={0}>
        <Text truncate fw={500} title={actor}>
          {actor}
        </Text>
        <Text size="xs" c="dimmed" tt="capitalize">
          {level}
        </Text>
      </Box>
      <ActionIcon variant="default" size="lg" aria-label="Sign out" title="Sign out" onClick={() => void leave()}>
        <IconLogout size={18} stroke={1.6} />
      </ActionIcon>
    </Group>
  );
}

export function SchemeSwitch() {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <ActionIcon variant="default" size="lg" aria-label={`Switch to ${other}`} onClick={() => setColorScheme(other)}>
      <IconContrast size={18} stroke={1.6} />
    </ActionIcon>
  );
}
