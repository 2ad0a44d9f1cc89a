import type { Audience } from "../../core/audience/audience.ts";
import { abandonDraft, draftsOf } from "../../core/effects/drafts.ts";
import type { Origin } from "../../core/effects/effects.ts";
import type { Step } from "../../core/journals/step.ts";
import { FencedError } from "../../core/queues/leases.ts";
import type { Drafting } from "../agent/loop.ts";
import { DraftWriter, type Writing } from "./draft-writer.ts";

/** Once a model has talked before a tool call, no shorter text notifies anyone: it would likely be taken down again. */
const PAST_A_PREAMBLE = 400;

const hasPreamble = (steps: Step[]) =>
  steps.some((step) => step.kind === "answer" && step.answer.calls.length > 0 && step.answer.text.trim() !== "");

type Work = Omit<Writing, "origin" | "audience"> & { origin: Origin; signal: AbortSignal };

/** Shows each answer of a Turn or a Session as it is written, where someone asked and the Channel can. */
export function drafting({ services, journal, origin, signal }: Work, audience: Audience): Drafting | undefined {
  const { thread, requester } = origin;
  const channel = services.channels.get(thread.place.channel);
  const open = channel?.drafter?.bind(channel, thread);
  if (!requester || !open) return;
  const writing = { services, journal, origin: { ...origin, requester }, audience };
  /** A process that died may have left a draft, which the first call here writes over. */
  let left: "maybe" | "own" | "none" = "maybe";

  async function drop(): Promise<void> {
    const drafts = left === "none" ? [] : await draftsOf(services.store.db, [journal.id]);
    for (const draft of drafts) await services.store.transaction((tx) => abandonDraft(tx, draft));
    left = "none";
  }

  return async (ask) => {
    // What is written again goes below whatever was said meanwhile.
    if (left === "own") await drop();
    const drafter = open();
    const minLength = drafter.isMessage && hasPreamble(journal.run) ? PAST_A_PREAMBLE : 1;
    const writer = new DraftWriter(writing, drafter, minLength);
    const [asked] = await Promise.allSettled([ask(writer.hear)]);
    await writer.end();
    if (writer.hasBegun) left = "own";
    const isStopping = signal.aborted && !(signal.reason instanceof FencedError);
    if (asked.status === "rejected" ? !isStopping : asked.value.answer.calls.length > 0) await drop();
    if (asked.status === "rejected") throw asked.reason;
    return asked.value;
  };
}
