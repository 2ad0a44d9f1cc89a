"use client";

import { Alert, Button, Group, Stack, Textarea } from "@mantine/core";
import { useState } from "react";
import { Caption, sending } from "@/ui/index.ts";

type Props = {
  label: string;
  placeholder: string;
  hint: string;
  submit: string;
  isBusy: boolean;
  refusal?: { message: string };
  send: (text: string) => Promise<{ ok: boolean }>;
};

/** A box for a message, which keeps its words until they have been taken. */
export function Compose({ label, placeholder, hint, submit, isBusy, refusal, send }: Props) {
  const [text, setText] = useState("");

  async function sendText() {
    if (isBusy || !text.trim()) return;
    if ((await send(text)).ok) setText((now) => (now === text ? "" : now));
  }

  return (
    <form onSubmit={sending(sendText)}>
      <Stack gap="xs">
        <Textarea
          aria-label={label}
          placeholder={placeholder}
          required
          autosize
          minRows={2}
          maxRows={12}
          value={text}
          onChange={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && void sendText()}
        />
        {refusal && <Alert color="red">{refusal.message}</Alert>}
        <Group justify="space-between" gap="xs" wrap="nowrap" align="flex-start">
          <Caption>{hint} Ctrl+Enter sends.</Caption>
          <Button type="submit" loading={isBusy} flex="none">
            {submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
