import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { readSettings } from "../../../apps/bot/channels/email/settings.ts";
import { doctor } from "../../doctor/setup.ts";
import { eventually, startServer, until } from "../../support/heddle.ts";
import { listenRaw } from "../../support/listen.ts";
import { ADA, HEDDLE, OUTSIDER, startMail } from "../../support/mail/index.ts";
import { startWithMail } from "./setup.ts";

const echo = ({ last }) =>
  last
    .split("## To handle")
    .at(-1)
    .match(/Mail \w+/g)
    .join(" ");
const each = (answers) => answers.join(" ").match(/Mail \w+/g);
const ago = (seconds) => new Date(Date.now() - seconds * 1000);

test("old mail is not answered, and neither new UIDs nor a lost connection lose or repeat any", async () => {
  const mail = await startMail();
  await mail.write({ text: "Mail old", at: ago(5) });
  const { model, answers, idle, stop, env, db } = await startWithMail({}, mail);
  model.script = echo;
  await mail.write({ text: "Mail one" });
  await eventually(answers).toEqual(["Mail one"]);

  await mail.restartImap(() => mail.write({ text: "Mail two" }));
  await eventually(answers).toEqual(["Mail one", "Mail two"]);

  const validity = async () =>
    (await db.channelState.findFirst({ where: { key: { contains: "cursor" } } })).value.validity;
  const before = await validity();
  await idle();
  await stop();
  await mail.restartImap(async () => {
    const home = mail.maildirOf(HEDDLE);
    for (const name of readdirSync(home).filter((name) => name.startsWith("dovecot"))) rmSync(`${home}/${name}`);
    writeFileSync(`${home}/dovecot-uidlist`, "3 V4711 N1\n", { mode: 0o666 });
    await mail.write({ text: "Mail three" });
  });
  await startServer(env);
  await mail.write({ text: "Mail four" });
  await eventually(async () => each(await answers())).toEqual(expect.arrayContaining(["Mail three", "Mail four"]));
  await idle();
  await mail.handedOver();
  expect(each(await answers()).sort()).toEqual(["Mail four", "Mail one", "Mail three", "Mail two"]);
  expect(await validity()).not.toBe(before);
});

test.each([
  ["the server had taken it", "from", /^250 OK id=/m],
  ["the server had not", "to", /\r\n\.\r\n$/],
])("an answer whose connection broke when %s arrives once", async (_, direction, cut) => {
  const mail = await startMail();
  let cuts = 1;
  const relay = await listenRaw((heddle) => {
    const server = connect(mail.smtpPort, "127.0.0.1");
    for (const [way, source, target] of [
      ["to", heddle, server],
      ["from", server, heddle],
    ]) {
      source.on("error", () => {}).on("close", () => target.destroy());
      source.on("data", (data) =>
        way === direction && cut.test(data) && cuts-- > 0 ? source.destroy() : target.write(data),
      );
    }
  });
  const EMAIL_SMTP_URL = mail.env.EMAIL_SMTP_URL.replace(/\d+$/, relay.port);
  const { answers, db, settled } = await startWithMail({ EMAIL_SMTP_URL }, mail);
  await mail.write({ text: "Why?" });
  const where = { content: { path: ["kind"], equals: "message" } };
  await until(() => db.effect.count({ where: { ...where, error: { contains: "did not confirm" } } }));
  await until(() => db.effect.count({ where: { ...where, state: "sent" } }));
  await settled();
  expect(await answers()).toEqual(["Because."]);
});

test.each([
  ["gives nothing for it", /UID FETCH 1 .*BODY/, (server, line) => server.write(line.replace("FETCH 1", "FETCH 9"))],
  ["hangs up before it is marked as read", /UID STORE 1 /, (server) => server.end()],
])("a mail is taken again, and answered once, where the server %s", async (_, command, spoil) => {
  const mail = await startMail();
  let misses = 1;
  const relay = await listenRaw((heddle) => {
    const server = connect(mail.imapPort, "127.0.0.1");
    for (const socket of [heddle, server]) socket.on("error", () => {});
    server.pipe(heddle).on("close", () => server.destroy());
    heddle.on("data", (chunk) =>
      command.test(chunk) && misses-- > 0 ? spoil(server, `${chunk}`) : server.write(chunk),
    );
  });
  const EMAIL_IMAP_URL = mail.env.EMAIL_IMAP_URL.replace(/\d+$/, relay.port);
  const { model, answers, settled } = await startWithMail({ EMAIL_IMAP_URL }, mail);
  model.script = echo;
  await mail.write({ text: "Mail one" });
  await eventually(answers).toEqual(["Mail one"]);
  await mail.delivered();
  await settled();
  expect([await answers(), misses]).toEqual([["Mail one"], -1]);
});

test("a mail waits for its sender's DNS, and holds up no other", async () => {
  const { mail, model, answers, setPolicy } = await startWithMail();
  await setPolicy({ trust: { trusted: [`email:${OUTSIDER}`] } });
  model.script = echo;
  mail.dns.failing.add("client.example");
  await mail.write({ from: OUTSIDER, text: "Mail one" });
  await mail.write({ text: "Mail two" });
  await eventually(answers).toEqual(["Mail two"]);
  expect(await answers(OUTSIDER)).toEqual([]);
  mail.dns.failing.clear();
  await eventually(() => answers(OUTSIDER)).toEqual(["Mail one"]);
});

test("a mail that is too large or broken is named to its sender, and holds up no other", async () => {
  const { mail, settled, answers, model } = await startWithMail();
  const headers = (subject) => `From: ${ADA}\r\nTo: ${HEDDLE}\r\nSubject: ${subject}\r\n`;
  await mail.write({ raw: `${headers("Large")}\r\n${`${"x".repeat(998)}\r\n`.repeat(43_000)}` });
  await mail.write({
    raw: `${headers("Broken")}Content-Type: multipart/mixed; boundary=a\r\n\r\n--b\r\n\r\nLost\r\n--b--\r\n`,
  });
  await mail.write({ text: "See this.", attachments: [{ filename: "plan.pdf", content: "%PDF-1.7 cut o" }] });
  mail.deliver(Buffer.from([0xff, 0xfe, 0, 1, 10, 10, 0x80]));
  await mail.write({ text: "Mail last" });
  await settled();
  expect((await answers()).filter((text) => text !== "Because.").sort()).toEqual([
    expect.stringMatching(/^I could not read `plan.pdf`: /),
    "I could not read `the mail`: it is 42 MB, and the limit is 40 MB.",
    "I could not read `the mail`: its MIME is broken (no part of it could be found).",
  ]);
  expect(model.calls.filter(({ last }) => last.includes("Mail last"))).toHaveLength(1);
});

test("an answer that the server refuses fails with the server's reason", async () => {
  const { mail, db } = await startWithMail();
  await mail.write({ from: "gone@acme.example", text: "Why?" });
  const { error } = await until(() => db.effect.findFirst({ where: { state: "failed" } }));
  expect(error).toContain("No such user here");
});

test("OAuth signs in to both servers, follows a new refresh token over a restart, and names a revoked one", async () => {
  const mail = await startMail();
  const oauth = {
    EMAIL_IMAP_URL: `imap://127.0.0.1:${mail.imapPort}`,
    EMAIL_SMTP_URL: `smtp://127.0.0.1:${mail.smtpPort}`,
    EMAIL_OAUTH_TOKEN_URL: `${mail.oauth.url}/token`,
    EMAIL_OAUTH_CLIENT_ID: "heddle",
    EMAIL_OAUTH_REFRESH_TOKEN: mail.oauth.refreshToken,
  };
  const { answers, env, stop, db, settled } = await startWithMail(oauth, mail);
  await mail.write({ text: "Why?" });
  await settled();
  await stop();
  expect(JSON.stringify(await db.channelState.findMany())).not.toContain(mail.oauth.refreshToken);

  const second = await startServer(env);
  await mail.write({ text: "And why?" });
  await eventually(answers).toEqual(["Because.", "Because."]);
  await second.stop();
  mail.oauth.refreshToken = "revoked";
  await expect((await startServer(env)).services.channels.get("email").check()).rejects.toThrow(
    /invalid_grant.*EMAIL_OAUTH_REFRESH_TOKEN is wrong, revoked/,
  );
});

test("wrong passwords are named, and hold up no other Channel", async () => {
  const mail = await startMail();
  const wrong = Object.entries(mail.env).map(([name, value]) => [name, value.replace("an app", "a wrong")]);
  const { github, logs } = await startWithMail(Object.fromEntries(wrong), mail);
  const issue = await github.repo().issue();
  await issue.comment("@heddle why?");
  await eventually(() => issue.answers).toEqual(["Because."]);
  for (const setting of ["EMAIL_IMAP_URL", "EMAIL_SMTP_URL"])
    await eventually(() => JSON.stringify(logs)).toContain(`password in ${setting}`);
  expect(JSON.stringify(logs)).not.toContain("a wrong/pass");
});

test("doctor names a wrong SMTP password and a domain with no DMARC", async () => {
  const mail = await startMail();
  delete mail.dns.records["_dmarc.acme.example"];
  const EMAIL_SMTP_URL = mail.env.EMAIL_SMTP_URL.replace("an app", "a wrong");
  expect(await doctor("email", { ...mail.env, EMAIL_SMTP_URL })).toEqual([
    expect.stringMatching(/^ok /),
    expect.stringMatching(/^fail .*password in EMAIL_SMTP_URL/),
    expect.stringMatching(/^warn .*acme.example has no DMARC record/),
  ]);
});

const GOOD = {
  EMAIL_ADDRESS: " Heddle@Acme.example",
  EMAIL_IMAP_URL: "imaps://a:b@host",
  EMAIL_SMTP_URL: "smtp://a:b@host",
};

test.each([
  ["imaps://heddle%40acme.example:p%23ss@imap.acme.example/", { user: HEDDLE, password: "p#ss", port: 993 }],
  [
    "IMAPS://heddle@acme.example:p#s/s:@ 100%@imap.acme.example:1993",
    { user: HEDDLE, password: "p#s/s:@ 100%", port: 1993 },
  ],
  ["imap://:secret@[::1]", { user: HEDDLE, host: "::1", port: 143 }],
])("reads %s", (EMAIL_IMAP_URL, server) => {
  expect(readSettings({ ...GOOD, EMAIL_IMAP_URL }).mailboxes[0].imap).toMatchObject(server);
});

test.each([
  [{ EMAIL_ADDRESS: "" }, "EMAIL_ADDRESS is missing"],
  [{ EMAIL_ADDRESS: "Heddle <heddle@acme.example>" }, "EMAIL_ADDRESS must be one address"],
  [{ EMAIL_SMTP_URL: "" }, "EMAIL_SMTP_URL is missing"],
  [{ EMAIL_IMAP_URL: "smtps://a:b@host" }, "EMAIL_IMAP_URL must be imaps://"],
  [{ EMAIL_IMAP_URL: "imap://a:b@host" }, "only a loopback host is taken with no TLS"],
  [
    { EMAIL_IMAP_URL: "imaps://host", EMAIL_OAUTH_CLIENT_ID: "a" },
    "set EMAIL_OAUTH_TOKEN_URL, EMAIL_OAUTH_REFRESH_TOKEN",
  ],
  [{ EMAIL_OAUTH_TOKEN_URL: "http://host/token" }, "must begin with https://"],
  [{ EMAIL_SHARED_ADDRESS: "support@acme.example" }, "EMAIL_SHARED_IMAP_URL is missing"],
])("refuses %j", (change, message) => {
  expect(() => readSettings({ ...GOOD, ...change })).toThrow(message);
});
