import { startGitHub } from "../../support/github/index.ts";

export async function drive() {
  const github = await startGitHub();
  return {
    env: github.env,
    refused: { APP_ID: "404" },
    delivered: () => github.delivered(),
    async thread(url) {
      github.target = `${url}/api/github/webhooks`;
      const issue = await github.repo().issue();
      return {
        ask: async (text) => (await issue.comment(`@heddle ${text}`)).redeliver,
        remark: (text) => issue.comment(text, { by: "grace" }),
        intrude: (text) => issue.comment(`@heddle ${text}`, { by: "mallory" }),
        answers: () => issue.answers,
        throttle: () => github.fail(/POST .*comments$/, { status: 429, headers: { "retry-after": "1" } }),
      };
    },
  };
}
