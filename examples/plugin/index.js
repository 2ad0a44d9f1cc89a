import { createHash, timingSafeEqual } from "node:crypto";
import { appendFile, readFile } from "node:fs/promises";

/** @type {import("heddle/plugin").Plugin} */
export default function example({ settings }) {
  const { LOGBOOK_PATH: path = "logbook.txt", RELAY_URL: url, RELAY_SECRET: secret } = settings;
  if (url && !secret) throw new Error("RELAY_URL needs RELAY_SECRET.");
  return {
    tools: logbookTools(path),
    channels: url && secret ? { relay: relay(url, secret) } : {},
    providers: { parrot },
  };
}

/**
 * @param {string} path
 * @returns {Record<string, import("heddle/plugin").Tool>}
 */
const logbookTools = (path) => ({
  read_logbook: {
    description: "Reads the team's logbook.",
    parameters: { type: "object", properties: {} },
    readOnly: true,
    run: () => readFile(path, { encoding: "utf8", flag: "a+" }),
  },
  add_to_logbook: {
    description: "Adds an entry to the team's logbook.",
    parameters: { type: "object", properties: { entry: { type: "string" } }, required: ["entry"] },
    async run({ entry }) {
      await appendFile(path, `${String(entry)}\n`);
      return "Added.";
    },
  },
});

/** @param {string} text */
const digest = (text) => createHash("sha256").update(text).digest();

/**
 * A chat system of your own. It posts each message to `/channels/relay`, and takes replies at `url`.
 *
 * @param {string} url
 * @param {string} secret
 * @returns {import("heddle/plugin").Channel}
 */
const relay = (url, secret) => ({
  async webhook(request, receive) {
    const given = request.headers.get("authorization") ?? "";
    if (!timingSafeEqual(digest(given), digest(`Bearer ${secret}`))) return new Response(null, { status: 401 });
    await receive(/** @type {import("heddle/plugin").Message} */ (await request.json()));
    return new Response(null, { status: 204 });
  },
  trusts: (userId) => userId.endsWith("@example.com"),
  async send(message, { signal }) {
    const headers = { authorization: `Bearer ${secret}`, "content-type": "application/json" };
    const { ok, status } = await fetch(url, { method: "POST", headers, body: JSON.stringify(message), signal });
    if (!ok) throw Object.assign(new Error(`The relay answered ${status}.`), { retryable: status === 429 });
  },
});

/**
 * Says back what it was asked, to try a Channel with no model at hand. A real one calls its vendor's SDK here.
 *
 * @type {import("heddle/plugin").Provider}
 */
const parrot = {
  async complete({ messages }) {
    const lines = messages.at(-1)?.text.split("\n") ?? [];
    return { text: `You said: ${lines.findLast((line) => line && !line.startsWith("<"))}` };
  },
};
