import { say } from "../effects/effects.ts";
import type { Attachment, Event } from "../events/event.ts";
import { type Image } from "../models/model.ts";
import type { Services } from "../services.ts";
import { codeSpan, oneLine } from "../text.ts";
import { getThread } from "../threads/threads.ts";
import { type Found, type Reader, readFile } from "./files.ts";
import { prepareWarning } from "./warn-of-paste.ts";

const MAX_FILES = 10;

/**
 * Fetches the first files of Events that are to be handled, and returns their pictures. Words and faults are kept on
 * each Event, in place and in the database, so no file is transcribed or complained of twice.
 */
export async function readAttachments(reader: Reader, events: Event[]): Promise<Image[]> {
  const images: Image[] = [];
  for (const event of events) {
    if (!event.details.files) continue;
    const files: Attachment[] = [];
    const pasted: string[] = [];
    for (const [index, file] of event.details.files.entries()) {
      const isRead = file.text !== undefined || file.fault !== undefined;
      const result: Found = isRead || index >= MAX_FILES ? {} : await readFile(reader, event, file);
      const { image, marks = [], ...found } = result;
      if (image) images.push(image);
      files.push({ ...file, ...found });
      pasted.push(...marks);
    }
    await keep(reader.services, event, files, pasted);
  }
  return images;
}

async function keep(services: Services, event: Event, files: Attachment[], marks: string[]): Promise<void> {
  const { store } = services;
  const { id, threadId, actor, details } = event;
  const before = details.files;
  const faults = files.filter(({ fault }, index) => fault && !before?.[index]?.fault);
  details.files = files;
  const thread = marks.length > 0 && threadId && (await getThread(store.db, threadId));
  const warning = thread && (await prepareWarning(services, { thread, event, marks, mayReply: true }));
  await store.transaction(async (tx) => {
    const where = { id, details: { path: ["files"], equals: before } };
    const { count } = await tx.db.event.updateMany({ where, data: { details } });
    if (warning) await warning(tx);
    if (count === 0 || faults.length === 0 || !threadId) return;
    const lines = faults.map(({ name, fault }) => `I could not read ${codeSpan(oneLine(name, 200))}: ${fault}.`);
    await say(tx, { thread: await getThread(tx.db, threadId), eventId: id, requester: actor }, lines.join("\n\n"));
  });
}
