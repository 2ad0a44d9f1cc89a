import { z } from "zod";
import { DAY_MS, fromNow } from "../../../../core/time.ts";
import { ignoring } from "./errors.ts";
import { eventsOf, readingOf, readMessages } from "./history.ts";
import type { Message } from "./payloads.ts";
import type { Workspace } from "./workspace.ts";

const RECENT_MS = 90 * DAY_MS;
/** Each thread costs a call, of the fifty a minute that answers need too. */
const MAX_THREADS = 30;
const UNFINISHED = "imports";

const unfinished = async ({ host }: Workspace) =>
  z.record(z.string(), z.literal(true)).safeParse(await host.load(UNFINISHED)).data ?? {};

/** Notes the import before it begins, so that a start after a crash takes it up again. */
export async function beginImport(workspace: Workspace, channel: string): Promise<void> {
  await workspace.host.save(UNFINISHED, { ...(await unfinished(workspace)), [channel]: true });
  runImport(workspace, channel);
}

export async function resumeImports(workspace: Workspace): Promise<void> {
  for (const channel of Object.keys(await unfinished(workspace))) runImport(workspace, channel);
}

function runImport(workspace: Workspace, channel: string): void {
  const { api, host, places, background } = workspace;
  // A try after a rate limit goes on from where the last one stopped.
  let roots: Message[] | undefined;
  let threads = 0;

  void background.run(`import ${channel}`, async () => {
    const reading = await readingOf(workspace);
    const { place, isJoined } = await places.lookUp(channel);
    roots ??= isJoined ? await readMessages(api, { channel }, fromNow(-RECENT_MS)) : [];
    for (let root = roots.at(-1); root; root = roots.at(-1)) {
      if (background.signal.aborted) return;
      const isRead = root.reply_count && threads < MAX_THREADS;
      const thread =
        isRead && (await readMessages(api, { channel, thread_ts: root.ts }).catch(ignoring("thread_not_found")));
      await host.import(await eventsOf(reading, place, thread || [root]));
      if (isRead) threads += 1;
      roots.pop();
    }
    const { [channel]: _, ...others } = await unfinished(workspace);
    await host.save(UNFINISHED, others);
  });
}
