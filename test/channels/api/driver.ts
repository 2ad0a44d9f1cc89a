import { clientOf } from "../../support/api.ts";

const TOKEN = "an-api-token-for-the-contract-tests";

export const drive = () => ({
  env: { HEDDLE_API_TOKEN: TOKEN },
  async thread(url) {
    const call = (path, body?, headers = {}) =>
      fetch(`${url}/api/v1/${path}`, {
        ...(body && { method: "POST", body: JSON.stringify(body) }),
        headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json", ...headers },
      }).then((response) => response.json());
    const { threadId } = await call("messages", { text: "A topic.", silent: true });
    const { events } = await clientOf(url, TOKEN).follow(threadId);
    return {
      drafts: () =>
        events
          .filter(({ event }) => event === "draft")
          .slice(-1)
          .map(({ text }) => text),
      async ask(text) {
        const key = { "idempotency-key": crypto.randomUUID() };
        const send = () => call("messages", { text, threadId }, key);
        return send().then(() => send);
      },
      remark: (text) => call("messages", { text, threadId, silent: true }),
      intrude: (text) => call("messages", { text, threadId }, { authorization: "Bearer wrong" }),
      answers: async () => (await call(`threads/${threadId}`)).replies.map(({ text }) => text),
    };
  },
});
