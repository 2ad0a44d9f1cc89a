import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { draftsIn } from "../../../core/effects/drafts.ts";
import type { Services } from "../../../core/services.ts";

const LOOK_EVERY_MS = 120;

/** Proxies drop a connection that says nothing. */
const HEARTBEAT_MS = 15_000;

type Reader = { response: ServerResponse; threadId: string; mayRead: () => Promise<boolean> };

/** Sends a Thread's page the answers that any process is writing there, each time that they change. */
export async function followDrafts({ store }: Services, stopping: AbortSignal, reader: Reader): Promise<void> {
  const { response, threadId, mayRead } = reader;
  if (!(await mayRead())) return void response.writeHead(404).end();
  response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
  try {
    for (let [told, toldAt] = ["", 0]; !response.destroyed && !stopping.aborted; await sleep(LOOK_EVERY_MS)) {
      const drafts = await draftsIn(store.db, threadId);
      const data = JSON.stringify(drafts.flatMap(({ id, text }) => (text ? { id, text } : [])));
      if (response.writableNeedDrain || (data === told && Date.now() - toldAt < HEARTBEAT_MS)) continue;
      if (!(await mayRead())) return;
      response.write(`data: ${data}\n\n`);
      [told, toldAt] = [data, Date.now()];
    }
  } finally {
    response.end();
  }
}
