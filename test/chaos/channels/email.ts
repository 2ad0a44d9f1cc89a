import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { TestRunner } from "vitest";
import { onLoopback } from "../../support/listen.ts";
import { GRACE, HEDDLE, openMail } from "../../support/mail/index.ts";
import { needs } from "../../support/programs.ts";
import type { Machine } from "../fleet.ts";
import type { Call, Network } from "../network.ts";
import type { Entry } from "./entry.ts";

const idOf = (id: number) => `<request-${id}@acme.example>`;
const unwrapped = (source: string) => source.replace(/=\r?\n/g, "");

/** A mail is one call. It arrives with its last line, and is done once the server has answered that. */
async function relay(network: Network, machine: Machine, url: string) {
  const server = createServer((heddle) => {
    const service = connect(Number(url.match(/\d+$/)[0]), "127.0.0.1");
    const hangUp = () => [heddle, service].map((each) => each.destroy());
    let mail: string | undefined;
    let sent: Call | undefined;

    async function up() {
      for await (const chunk of heddle) {
        if (mail !== undefined && !(mail += chunk).endsWith("\r\n.\r\n")) continue;
        const body = unwrapped(mail ?? "");
        const call: Call = {
          machine,
          service: "email",
          carries: body.includes("Answered") ? "answer" : undefined,
          body,
        };
        const refusal = await network.tap("arrives", call);
        if (refusal) return mail && new Promise((done) => heddle.end("451 4.7.0 Try again later\r\n", () => done(0)));
        if (mail) sent = call;
        service.write(mail ?? chunk);
        mail = undefined;
      }
    }

    async function down() {
      for await (const chunk of service) {
        const call = sent;
        sent = undefined;
        if (call?.carries) machine.served.answers++;
        if (call && (await network.tap("is done", call))) return;
        if (url.startsWith("smtp") && /^354 /m.test(chunk)) mail = "";
        heddle.write(chunk);
      }
    }

    for (const socket of [heddle, service]) socket.setNoDelay().on("error", hangUp);
    for (const flow of [up(), down()]) flow.then(hangUp, hangUp);
  });
  return url.replace(/\d+$/, (await onLoopback(server.unref())).port);
}

export const email: Entry = {
  name: "email",
  title: "Email",
  trusted: "email:*@acme.example",
  route: async (network, machine, env) => ({
    EMAIL_IMAP_URL: await relay(network, machine, env.EMAIL_IMAP_URL),
    EMAIL_SMTP_URL: await relay(network, machine, env.EMAIL_SMTP_URL),
  }),
  async start() {
    if (TestRunner.getCurrentTest()) needs("mail servers");
    const fake = await openMail();
    const parsed = new Map<string, { parent: string; text: string }>();
    function parse({ path }) {
      if (!parsed.has(path)) {
        const source = unwrapped(readFileSync(path, "utf8"));
        const [, text] = source.match(/text\/plain.*?\n\r?\n(.*?)\r?\n--/s);
        parsed.set(path, { parent: source.match(/^In-Reply-To: (\S+)/m)?.[1], text });
      }
      return parsed.get(path);
    }
    // Grace is on every mail, so her inbox holds each answer as often as it was sent.
    const answersTo = (id: number) =>
      fake
        .stored(GRACE)
        .map(parse)
        .flatMap(({ parent, text }) => (parent === idOf(id) ? text : []));
    return {
      fake,
      ask({ id, words, by, note }) {
        note(idOf(id), () => ({ shown: answersTo(id), removed: [] }));
        return fake.write({ from: `${by}@acme.example`, cc: GRACE, messageId: idOf(id), text: words });
      },
      waiting: () => fake.queued() + fake.stored(HEDDLE).filter(({ flags }) => !flags.includes("S")).length,
      answer: (id, text) =>
        fake.deliver(`In-Reply-To: ${idOf(id)}\nContent-Type: text/plain\n\n${text}\n--`, { into: GRACE }),
      close: () => fake.stop(),
    };
  },
};
