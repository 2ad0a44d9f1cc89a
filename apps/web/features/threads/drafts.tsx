"use client";

import { Paper, Text } from "@mantine/core";
import { useDocumentVisibility } from "@mantine/hooks";
import { useRouter } from "next/navigation";
import { startTransition, useEffect, useState } from "react";
import { Markdown } from "@/ui/markdown.tsx";
import { follow } from "@/ui/stream.ts";
import { HEDDLES } from "./heddles.ts";

type Draft = { id: string; text: string };

/** Heddle's answers in a Thread while they are written. Links come with the answer itself. */
export function Drafts({ threadId }: { threadId: string }) {
  const router = useRouter();
  const isVisible = useDocumentVisibility() === "visible";
  const [drafts, setDrafts] = useState<Draft[]>([]);

  useEffect(() => {
    if (!isVisible) return;
    let before: Draft[] = [];
    return follow(`/live/${threadId}`, (data) => {
      const now = JSON.parse(data) as Draft[];
      const hasEnded = before.some(({ id }) => !now.some((draft) => draft.id === id));
      before = now;
      if (!hasEnded) return setDrafts(now);
      // In one transition, the answer comes as its draft goes.
      startTransition(() => {
        router.refresh();
        setDrafts(now);
      });
    });
  }, [isVisible, threadId, router]);

  return drafts.map(({ id, text }) => (
    <Paper key={id} component="article" withBorder p="sm" style={HEDDLES} aria-busy>
      <Text fw={600} mb={4}>
        Heddle
      </Text>
      <Markdown live={[]}>{text}</Markdown>
    </Paper>
  ));
}
