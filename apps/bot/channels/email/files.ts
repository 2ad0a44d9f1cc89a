import { z } from "zod";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Attachment } from "../../../../core/events/event.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import { locate, withImap } from "./imap.ts";
import { fileIn } from "./mail.ts";
import type { Account } from "./oauth.ts";

export const position = z.object({ validity: z.string(), uid: z.int(), messageId: z.string().optional() });

const fileAddress = position.extend({ mailbox: z.string(), index: z.int() });

/** The mailbox is the only store of a mail's files. */
export async function download(accounts: Account[], { address }: Attachment, maxBytes: number): Promise<Buffer> {
  if (address.fault) throw new OutsideError("invalid", String(address.fault));
  const { mailbox, index, ...where } = fileAddress.parse(address);
  const account = accounts.find((each) => each.address === mailbox);
  if (!account) throw new OutsideError("not_found", `${mailbox} is no longer connected`);
  const mail = await withImap(account, AbortSignal.timeout(MINUTE_MS), async (client) =>
    client.fetchOne(await locate(client, where), { source: true }, { uid: true }),
  );
  const content = mail && mail.source && (await fileIn(mail.source, index).catch(() => undefined));
  if (!content) throw new OutsideError("not_found", "it could not be found in its mail");
  if (content.length > maxBytes) throw new OutsideError("invalid", `it is over ${Math.floor(maxBytes / 2 ** 20)} MB`);
  return content;
}
