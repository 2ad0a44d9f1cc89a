import { z } from "zod";
import { exposureOfReviews } from "../../core/events/writers.ts";
import type { Item, Pull, Remark } from "../../core/forge/forge.ts";
import { unquoted } from "../../core/links/read.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import { escapeTags, tagged } from "../../workers/agent/quote.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { tool } from "../../workers/feature/session-tool.ts";
import { from, listing, number, openCommit, openPlace, ref, repo } from "../../workers/tools/context.ts";
import { lastPage, page } from "../../workers/tools/page.ts";
import { isOwnWork, noteAddresses, noteCommit, noteWriters, openPull } from "../../workers/tools/reading.ts";
import { showFile } from "../code/index.ts";

const MAX_ITEMS = 30;

function headline({ number, kind, state, title, author, labels, updatedAt, url }: Item): string {
  const facts = [
    `${state} ${kind === "pull" ? "pull request" : kind}`,
    `by ${author}`,
    `updated ${showTime(updatedAt)}`,
    ...labels,
  ];
  return `#${number} ${oneLine(title, 200)} (${facts.join(", ")}) ${url}`;
}

const branches = ({ head, base, draft }: Pull): string =>
  `${draft ? "A draft that merges" : "It merges"} ${head.ref} (${head.sha.slice(0, 12)}${head.isFork ? ", in a fork" : ""}) into ${base.ref} (${base.sha.slice(0, 12)}).`;

function quoteRemark({ author, text, url, sentAt, path, line }: Remark): string {
  const on = path && (line ? `${path}:${line}` : path);
  return tagged("event", { from: author, at: showTime(sentAt), on, url }, escapeTags(text));
}

export const issueTools = [
  tool({
    name: "search_issues",
    description: "Lists or searches a repository's issues and pull requests, most recently updated first.",
    args: z.object({
      words: z.string().optional().describe("Plain words, all of which must occur."),
      kind: z.enum(["issue", "pull"]).optional(),
      state: z.enum(["open", "closed"]).optional(),
      label: z.string().optional(),
      author: z.string().optional(),
      repo,
    }),
    async run({ repo: name, ...query }, context) {
      const { forge, place } = await openPlace(context, name);
      const items = await forge.findItems(place, { ...query, limit: MAX_ITEMS + 1 });
      await noteWriters(context, items);
      return listing(items.map(headline), MAX_ITEMS, "Nothing matches.");
    },
  }),

  tool({
    name: "read_issue",
    description: "Reads an issue or a pull request, with its comments and reviews.",
    args: z.object({ number, from, repo }),
    async run({ number, from, repo: name }, context) {
      const { forge, place } = await openPlace(context, name);
      const [item, remarks] = await Promise.all([forge.item(place, number), forge.discussion(place, number)]);
      await noteWriters(context, [item, ...remarks.filter(({ findingId }) => !findingId)]);
      context.journal.expose(await exposureOfReviews(context.services.store.db, item.thread.key));
      const others = [{ ...item, text: item.body }, ...remarks].filter(({ writer }) => writer.actor.kind !== "self");
      noteAddresses(context, others.map(({ text }) => unquoted(text)).join("\n"));
      const text = paragraphs(
        headline(item),
        item.kind === "pull" && branches(await forge.pull(place, number)),
        tagged("event", { kind: "opened", from: item.author }, escapeTags(item.body)),
        ...remarks.map(quoteRemark),
      );
      return page(context, text.split("\n"), from);
    },
  }),

  tool({
    name: "read_diff",
    description: "Reads a pull request's diff, or one file's part of it. The numbers are those of the new lines.",
    args: z.object({ number, path: z.string().optional(), from, repo }),
    async run({ number, path, from, repo: name }, context) {
      const { forge, place } = await openPlace(context, name);
      await openPull(context, forge, place, number);
      const files = (await forge.changedFiles(place, number)).filter((file) => !path || file.path === path);
      if (files.length === 0) throw new ToolError(`#${number} does not change ${path ?? "any file"}.`);
      const shown = page(context, files.map(showFile).join("\n\n").split("\n"), from);
      if (!(await isOwnWork(context, place.id, number))) noteAddresses(context, shown);
      return shown;
    },
  }),

  tool({
    name: "list_checks",
    description: "Lists the CI checks of a commit, with their results.",
    args: z.object({ repo, ref }),
    async run(where, context) {
      const { forge, place, sha } = await openCommit(context, where);
      const checks = await forge.checks(place, sha);
      const rows = checks.map(({ id, name, state, summary, url }) =>
        [`${name}: ${state}`, id && `id ${id}`, oneLine(summary, 200), url].filter(Boolean).join(" | "),
      );
      noteAddresses(context, checks.map(({ url }) => url).join("\n"));
      return listing(rows, 100, `There are no checks on ${sha.slice(0, 7)}.`);
    },
  }),

  tool({
    name: "read_check_log",
    description: "Reads a CI check's log: its end, unless `from` gives a line to start at.",
    args: z.object({ id: z.coerce.string<string>().describe("From list_checks."), from, repo }),
    async run({ id, from, repo: name }, context) {
      const { forge, place } = await openPlace(context, name);
      const { text, sha } = await forge.checkLog(place, id);
      await noteCommit(context, place, sha);
      const lines = text.split("\n");
      const start = from ?? lastPage(context, lines);
      const shown = page(context, lines, start);
      // Code that can write to a log has CI's network already, and needs no link.
      noteAddresses(context, shown);
      return `From line ${start} of ${lines.length}:\n${shown}`;
    },
  }),
];
