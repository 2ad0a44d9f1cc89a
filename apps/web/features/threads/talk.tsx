"use client";

import { useRouter } from "next/navigation";
import { Compose } from "@/features/work/compose.tsx";
import { useAction } from "@/ui/index.ts";

/** Without a Thread, it begins one and goes there. */
export function Talk({ threadId }: { threadId?: string }) {
  const router = useRouter();
  const { run, isBusy, refusal } = useAction("threads.say", { quiet: true });

  async function send(text: string, key: string) {
    const outcome = await run({ text, threadId, "idempotency-key": key });
    if (!outcome.ok) return outcome;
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
