import { setTimeout as sleep } from "node:timers/promises";
import { startGitHub } from "../../support/github/index.ts";
import { type Entry, insist, many, overHttp, PEOPLE, PLACES } from "./entry.ts";

/** GitHub never tries again by itself. Heddle asks it to within a minute, or an admin presses Redeliver sooner. */
const ADMIN_WAITS_MS = [5000, 10_000, 30_000];

export const repoOf = (id: number) => `acme/repo-${id % PLACES}`;

export const github: Entry = {
  name: "github",
  title: "GitHub",
  webhook: { path: "/api/github/webhooks", patienceMs: 10_000 },
  route: overHttp("github", "GITHUB_API_URL"),
  cargoOf: (url, body) => (url.endsWith("/issues") && body ? "issue" : undefined),
  async start({ adminRedelivers }) {
    const fake = await startGitHub();
    const roles = Object.fromEntries(PEOPLE.map((name) => [name, "write"]));
    const repos = many(PLACES, (index) => fake.repo({ name: repoOf(index), visibility: "private", roles }));
    return {
      fake,
      async ask({ id, words, by, signal, note }) {
        const issue = await repos[id % PLACES].issue({ by, silent: true });
        note(issue, () => ({ shown: issue.answers, removed: issue.removed.map(({ body }) => body) }));
        const delivery = await issue.comment(`@heddle ${words}`, { by });
        if (adminRedelivers) return insist(delivery, ADMIN_WAITS_MS, signal);
        while (delivery.status !== 200 && issue.answers.length === 0) await sleep(1000, undefined, { signal });
      },
      answer(id, body) {
        const [[issue], by] = [repos[id].items, fake.bot.login];
        const post = issue.add("comments", { body }, by);
        return () => issue.removePost(post, { by });
      },
      close: () => fake.close(),
    };
  },
};
