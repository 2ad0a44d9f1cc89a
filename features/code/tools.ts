import { z } from "zod";
import { reachOf, withinReach } from "../../core/audience/audience.ts";
import type { Journal } from "../../core/journals/journal.ts";
import { forgeNames } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { isOnPull } from "../../core/threads/threads.ts";
import { showTime } from "../../core/time.ts";
import { ToolError, toolsFor } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { from, listing, number, openCommit, repo } from "../../workers/tools/context.ts";
import { numbered, page, type Reader } from "../../workers/tools/page.ts";
import { isOwnWork, noteAddresses, scopeOf } from "../../workers/tools/reading.ts";
import { showFile } from "./diffs/diff.ts";
import { linkTo, type Open, ref } from "./open.ts";
import { searchCode } from "./search.ts";
import { findSymbol } from "./syntax/find-symbol.ts";

const MAX_COMMITS = 30;
const MAX_COMMITS_OF_RANGE = 2000;
const MAX_REPOSITORIES = 200;

/** They need only a Repository, so a review in a terminal has them too. */
export const repositoryTools = <Context extends Reader & { journal: Journal }>(open: Open<Context>) =>
  toolsOn<Context>((context, { repo, ref }) =>
    open(context, { repo, ref: (ref === "base" && scopeOf(context.journal)?.base) || ref }),
  );

const toolsOn = <Context extends Reader>(open: Open<Context>) => [
  toolsFor<Context>()({
    name: "list_files",
    doing: "Reading the code",
    description: "Lists a repository's files.",
    args: z.object({
      path: z.string().optional().describe("Only paths that contain this."),
      from,
      repo,
      ref,
    }),
    async run({ path = "", from, ...where }, context) {
      const { repository, sha } = await open(context, where);
      const part = path.replace(/^\.?\/|^\.$/, "").toLowerCase();
      const files = (await repository.files(sha)).filter((file) => file.toLowerCase().includes(part));
      return files.length > 0 ? page(context, files, from) : `No path contains "${path}".`;
    },
  }),

  toolsFor<Context>()({
    name: "read_file",
    doing: "Reading the code",
    description: "Reads a file, or the lines from `from` to `to`, with line numbers and a permalink.",
    args: z.object({ path: z.string().min(1), from, to: number.optional(), repo, ref }),
    async run({ path: given, from, to, ...where }, context) {
      const { repository, sha, note } = await open(context, where);
      const path = given.replace(/^\.?\//, "");
      const text = await repository.read(sha, path);
      if (text === undefined) throw new ToolError(`There is no file ${path} at ${sha.slice(0, 7)}. Try list_files.`);
      const link = linkTo(repository, sha, path);
      const lines = page(context, numbered(text), from, to);
      note?.(lines);
      return `${link ? `${link} (add #L12 or #L12-L20 to cite lines)` : path}\n${lines}`;
    },
  }),

  searchCode(open),
  findSymbol(open),

  toolsFor<Context>()({
    name: "search_commits",
    doing: "Reading the history",
    description: "Lists commits, newest first, by words of their message, a path that they changed, or their author.",
    args: z.object({
      words: z.string().optional(),
      path: z.string().optional(),
      author: z.string().optional(),
      since: z.string().optional().describe("A tag or sha: lists all the commits that came after it."),
      from,
      repo,
      ref,
    }),
    async run({ words, path, author, since: given, from, ...where }, context) {
      const { repository, sha } = await open(context, where);
      const since = given ? await repository.resolve(given) : undefined;
      const most = since ? MAX_COMMITS_OF_RANGE : MAX_COMMITS;
      const commits = await repository.commits(sha, { words, path, author, since, limit: most + 1 });
      const rows = commits.map(
        (each) => `${each.sha.slice(0, 12)} ${showTime(each.date)} ${each.author}: ${oneLine(each.message, 160)}`,
      );
      return page(context, listing(rows, most, "No commit matches.").split("\n"), from);
    },
  }),

  toolsFor<Context>()({
    name: "read_commit",
    doing: "Reading the history",
    description: "Reads a commit's message and diff.",
    args: z.object({ ref: z.string().min(1).describe("Its sha, or a branch or tag."), from, repo }),
    async run({ from, ...where }, context) {
      const { repository, sha } = await open(context, where);
      const { url, author, date, message, files } = await repository.commit(sha);
      const text = [`${url}\n${author}, ${showTime(date)}`, message, ...files.map(showFile)].join("\n\n");
      return page(context, text.split("\n"), from);
    },
  }),
];

export const codeTools = [
  tool({
    name: "list_repositories",
    description: "Lists the repositories that you may read.",
    args: z.object({ words: z.string().optional().describe("Part of the name.") }),
    async run({ words }, { services, session }) {
      const places = await services.store.db.place.findMany({
        where: {
          ...withinReach(await reachOf(services, session)),
          channel: { in: forgeNames(services) },
          joined: true,
          name: { contains: words, mode: "insensitive" },
        },
        orderBy: { name: "asc" },
        take: MAX_REPOSITORIES + 1,
      });
      const names = places.map(({ name }) => name);
      return listing(names, MAX_REPOSITORIES, "There are none.");
    },
  }),
  // Heddle pushes only to the branches of pull requests, and a `ref` could name one.
  ...repositoryTools(async (context: SessionContext, where) => {
    const { thread } = context;
    const isOwn = isOnPull(thread) && (await isOwnWork(context, thread.placeId, thread.number));
    const opened = await openCommit(context, where);
    const isPeoples = where.ref ? opened.sha === (await opened.repository.resolve()) : !isOwn;
    return { ...opened, note: isPeoples ? (text: string) => noteAddresses(context, text) : undefined };
  }),
];
