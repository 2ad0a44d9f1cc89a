import { rmSync, writeFileSync } from "node:fs";
import { ADA, GRACE, HEDDLE, OUTSIDER, startMail } from "../../support/mail/index.ts";

export async function drive() {
  const mail = await startMail();
  const received = async () => {
    await mail.handedOver();
    return (await mail.inbox(ADA)).map(({ text }) => text.trim());
  };
  let after;
  // All of the chain is among the same people.
  const write = async (from, to, text) => {
    const cc = [HEDDLE, ADA, GRACE, OUTSIDER].filter((each) => each !== from && each !== to);
    return (after = await mail.write({ from, to, cc, text, after }));
  };
  return {
    env: mail.env,
    refused: { EMAIL_IMAP_URL: mail.env.EMAIL_IMAP_URL.replace("an app", "a wrong") },
    delivered: () => mail.delivered(),
    dm: received,
    thread: () => ({
      async ask(text) {
        const { source } = await write(ADA, HEDDLE, text);
        return () => mail.deliver(source);
      },
      remark: (text) => write(GRACE, ADA, text),
      intrude: (text) => write(OUTSIDER, HEDDLE, text),
      answers: received,
      throttle() {
        writeFileSync(`${mail.folder}/busy`, "");
        void mail.logged("try again later").then(() => rmSync(`${mail.folder}/busy`));
      },
    }),
  };
}
