import { expect, test } from "vitest";
import { settle } from "../support/chats.ts";
import { eventually, startHeddle, until } from "../support/heddle.ts";
import { ADA, OUTSIDER, SUPPORT, startMail } from "../support/mail/index.ts";
import { tool } from "../support/model.ts";
import { startSlack } from "../support/slack/index.ts";

const DRAFT = "Hello Pat,\n\nSet a new *password* at https://acme.example/reset?a=<b>.";

/** Sorts by the mail's last word, and drafts a reply unless it is noise. */
function sorter({ called, text }) {
  const as = text.match(/It is (\w+)\.\n<\/event>/)[1];
  if (called.length === 0) return tool("sort_mail", { as, summary: "Pat cannot sign in." });
  return called.length === 1 && as !== "noise" ? tool("draft_reply", { text: DRAFT }) : "All done, dear outsider.";
}

async function start(policy = {}) {
  const [mail, slack] = await Promise.all([startMail(), startSlack()]);
  const heddle = await startHeddle({ ...mail.sharedEnv, ...slack.env, HEDDLE_ADMINS: "slack:U0ADA" });
  slack.target = `${heddle.url}/slack/events`;
  const chat = slack.channel({ name: "support" });
  await chat.say("Morning.");
  const inbox = `email:${SUPPORT}`;
  await heddle.setPolicy({
    rules: [
      { name: "support", when: { place: inbox, event: "message" }, do: "start", role: "sorter" },
      { name: "requests", do: "requests" },
    ],
    chats: [{ place: "slack:#support", inbox }],
    ...policy,
  });
  heddle.model.script = sorter;
  await settle(heddle, slack);
  const write = (fields) =>
    mail.write({ from: OUTSIDER, to: SUPPORT, into: SUPPORT, subject: "Locked out", ...fields });
  const ended = async (count) => {
    await until(async () => (await heddle.db.session.count({ where: { state: "done" } })) === count);
    await settle(heddle, slack);
    await mail.handedOver();
  };
  return { ...heddle, mail, slack, chat, write, ended };
}

test("a mail is sorted and told of, and only the approved reply leaves, exactly", async () => {
  const { mail, chat, write, ended, slack, model } = await start();
  const attachments = [{ filename: "a.bin", content: Buffer.from([0, 1]) }];
  const asked = await write({ text: "It is urgent.", cc: ADA, attachments, signer: null });
  await eventually(() => chat.answers).toHaveLength(2);
  expect(chat.answers[0]).toMatch(/Urgent: Locked out.*pat@client.example.*Pat cannot sign in\./s);
  expect(chat.answers[1]).toContain(`To: ${OUTSIDER}, ${ADA}\nSubject: Re: Locked out\n\n${DRAFT}`);
  await eventually(() => mail.stored(SUPPORT)[0].flags).toBe("Fa");

  // Neither its sender nor a member who is no admin can let it go.
  await write({ text: "approve\n\nIt is noise.", from: ADA, after: asked });
  await chat.press("Approve", { by: "grace" });
  await ended(1);
  expect(await mail.inbox(OUTSIDER)).toEqual([]);

  await chat.press("Approve");
  await ended(2);
  const [reply, ...more] = await mail.inbox(OUTSIDER);
  expect(more).toEqual([]);
  expect(reply).toMatchObject({ from: { address: SUPPORT }, subject: "Re: Locked out", inReplyTo: asked.messageId });
  expect(reply.text.trim()).toBe(DRAFT);
  expect(await mail.inbox(ADA)).toHaveLength(1);
  expect(slack.dm("ada").answers).toEqual([]);
  expect(model.calls.every(({ tools }) => tools.includes("sort_mail"))).toBe(true);
});

test("a denied reply and noise send nothing, and a limit is told to the admins", async () => {
  const { mail, chat, write, ended, db } = await start({ limits: { stranger_sessions_per_day: 2 } });
  await write({ text: "It is noise." });
  await ended(1);
  expect(chat.answers).toEqual([]);

  await write({ text: "It is normal." });
  await eventually(() => chat.answers).toHaveLength(2);
  await chat.press("Deny");
  await ended(2);
  await write({ text: "It is normal." });
  await until(() => db.alert.findFirst({ where: { title: `Mail to ${SUPPORT} was not sorted` } }));
  expect([await mail.inbox(OUTSIDER), await mail.inbox("elsewhere")]).toEqual([[], []]);
});

test("a bounce is told of and cannot be answered, and a contact form's mail is answered at its Reply-To", async () => {
  const { chat, write, ended } = await start();
  await write({ text: "It is normal.", from: "mailer-daemon@client.example" });
  await ended(1);
  expect(chat.answers).toEqual([expect.stringContaining("mailer-daemon@client.example")]);

  await write({ text: "It is normal.", from: SUPPORT, replyTo: OUTSIDER, headers: { Precedence: "bulk" } });
  await eventually(() => chat.answers.at(-1)).toContain(`To: ${OUTSIDER}\nSubject`);
});

test("with no chat named, admins are told, even by a model that only writes", async () => {
  const { mail, slack, write, ended, model } = await start({ chats: [] });
  model.script = () => "Pat cannot sign in.";
  await write({ text: "Help." });
  await ended(1);
  await eventually(() => slack.dm("ada").answers).toEqual([expect.stringMatching(/Locked out.*Pat cannot sign in\./s)]);
  expect(await mail.inbox(OUTSIDER)).toEqual([]);
});
