"use client";

import { randomId } from "@mantine/hooks";
import { useRouter } from "next/navigation";
import { useRef } from "react";
import { Compose } from "@/features/work/compose.tsx";
import { useAction } from "@/ui/index.ts";

/** Without a Thread, it begins one and goes there. */
export function Talk({ threadId }: { threadId?: string }) {
  const router = useRouter();
  const { run, isBusy, refusal } = useAction("threads.say", { quiet: true });
  const unanswered = useRef<{ text: string; key: string }>(undefined);

  async function send(text: string) {
    // The same words sent again after a lost reply carry the same key, and so are said once.
    if (unanswered.current?.text !== text) unanswered.current = { text, key: randomId() };
    const outcome = await run({ text, threadId, "idempotency-key": unanswered.current.key });
    if (!outcome.ok) return outcome;
    unanswered.current = undefined;
    if (threadId) router.refresh();
    else router.push(`/threads/${outcome.result.threadId}`);
    return outcome;
  }

  return (
    <Compose
      label="Message to Heddle"
      placeholder={threadId ? "Reply" : "Ask a question, or hand over a task"}
      hint="Heddle acts with your rights, and draws only on what you may read."
      submit="Send"
      {...{ isBusy, refusal, send }}
    />
  );
}
