import { z } from "zod";
import { exposureOfReviews } from "../../core/events/writers.ts";
import type { Pull } from "../../core/forge/forge.ts";
import { unquoted } from "../../core/links/read.ts";
import { paragraphs } from "../../core/text.ts";
import { escapeTags, tagged } from "../../workers/agent/quote.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { tool } from "../../workers/feature/session-tool.ts";
import { from, number, openPlace, repo } from "../../workers/tools/context.ts";
import { listFiles } from "../../workers/tools/open-file.ts";
import { page } from "../../workers/tools/page.ts";
import { isOwnWork, noteAddresses, noteWriters, openPull } from "../../workers/tools/reading.ts";
import { showFile } from "../code/index.ts";
import { quoteRemark, quoteThread } from "./remarks.ts";
import { headline } from "./rows.ts";
import { isRewritten } from "./update.ts";

const branches = ({ head, base, draft, state }: Pull): string =>
  `${state === "merged" ? "It merged" : draft ? "A draft that merges" : "It merges"} ${head.ref} (${head.sha.slice(0, 12)}${head.isFork ? ", in a fork" : ""}) into ${base.ref} (${base.sha.slice(0, 12)}).`;

export const issueTools = [
  tool({
    name: "read_issue",
    doing: "Reading the discussion",
    description: "Reads an issue, a pull request or a discussion, with its comments, reviews and review threads.",
    args: z.object({ number, from, repo }),
    async run({ number, from, repo: name }, context) {
      const { forge, place } = await openPlace(context, name);
      const [item, remarks] = await Promise.all([forge.item(place, number), forge.remarks(place, number)]);
      const threads = remarks.some(({ path }) => path) ? await forge.reviewThreads(place, item) : [];
      const said = [...remarks.filter(({ path }) => !path), ...threads.flatMap((each) => each.remarks)];
      await noteWriters(context, [item, ...said.filter(({ findingId }) => !findingId)]);
      context.journal.expose(await exposureOfReviews(context.services.store.db, item.thread.key));
      const opening = (await isRewritten(context, item)) ? [] : [{ ...item, text: item.body }];
      const others = [...opening, ...said].filter(({ writer }) => writer.actor.kind !== "self");
      noteAddresses(context, others.map(({ text }) => unquoted(text)).join("\n"));
      const text = paragraphs(
        headline(item),
        item.kind === "pull" && branches(await forge.pull(place, number)),
        await listFiles(context, item.thread, others.map(({ text }) => text).join("\n")),
        tagged("event", { kind: "opened", from: item.author }, escapeTags(item.body)),
        ...remarks.filter(({ path }) => !path).map(quoteRemark),
        ...threads.map((each) => quoteThread(each)),
      );
      return page(context, text.split("\n"), from);
    },
  }),

  tool({
    name: "read_diff",
    doing: "Reading the changes",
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
];
