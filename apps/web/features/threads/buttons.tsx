"use client";

import { Button, Group } from "@mantine/core";
import { useAction } from "@/ui/index.ts";

type Choice = { label: string; command: string; style?: "primary" | "danger" };

/** Pressing one says its command. Without `threadId` they are only shown, as they are pressed in their own chat. */
export function Buttons({ buttons, threadId }: { buttons: Choice[]; threadId?: string }) {
  const { run, isBusy } = useAction("threads.say");
  return (
    <Group gap="xs" mt="xs">
      {buttons.map(({ label, command, style }) => (
        <Button
          key={command}
          size="xs"
          variant={style ? "filled" : "default"}
          color={style === "danger" ? "red" : undefined}
          disabled={!threadId || isBusy}
          onClick={() => void run({ threadId, text: command })}
        >
          {label}
        </Button>
      ))}
    </Group>
  );
}
