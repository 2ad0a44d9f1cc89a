"use client";

import { Alert, Button, Group, Stack, Textarea } from "@mantine/core";
import { randomId } from "@mantine/hooks";
import { useRef, useState } from "react";
import { Caption, sending } from "@/ui/index.ts";

type Props = {
  label: string;
  placeholder: string;
  hint: string;
  submit: string;
  isBusy: boolean;
  refusal?: { message: string };
  /** The same words sent again after a lost reply carry the same key, so that they are taken once. */
  send: (text: string, key: string) => Promise<{ ok: boolean }>;
};

/** A box for a message, which keeps its words until they have been taken. */
export function Compose({ label, placeholder, hint, submit, isBusy, refusal, send }: Props) {
  const [text, setText] = useState("");
  const unanswered = useRef<{ text: string; key: string }>(undefined);

  async function sendText() {
    if (isBusy || !text.trim()) return;
    if (unanswered.current?.text !== text) unanswered.current = { text, key: randomId() };
    if (!(await send(text, unanswered.current.key)).ok) return;
    unanswered.current = undefined;
    setText((now) => (now === text ? "" : now));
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
