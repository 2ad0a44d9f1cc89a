import { z } from "zod";
import { tool } from "../../workers/feature/session-tool.ts";
import { from, number } from "../../workers/tools/context.ts";
import { argument, inSandbox, unlessInFolder } from "./commands.ts";
import { askRunner } from "./workspace.ts";

const path = argument.describe("From the top of your checkout.");

export const fileTools = [
  tool({
    name: "view_file",
    doing: "Reading the code",
    ...inSandbox({ path, from, to: number.optional() }),
    description: "Shows a file of your checkout as it is now, with line numbers, or lists a folder.",
    run: ({ path, from, to }, context) => askRunner(context, { do: "view", path, from, to }),
  }),

  tool({
    name: "search_files",
    doing: "Searching the code",
    ...inSandbox({
      pattern: argument,
      path: argument.default(".").describe("A folder or a glob."),
      ignore_case: z.boolean().default(false),
    }),
    description: "Finds the lines of your checkout that match a Perl-style regular expression.",
    run: ({ pattern, path, ignore_case: ignoreCase }, context) =>
      askRunner(context, { do: "search", pattern, path, ignoreCase }),
  }),

  tool({
    name: "edit_file",
    doing: "Changing the code",
    ...inSandbox({
      path,
      old: z.string().min(1).describe("The exact text to replace, without line numbers."),
      new: z.string(),
      all: z.boolean().default(false).describe("Replace it wherever it is. Otherwise it must be there once."),
    }),
    whenExposed: unlessInFolder,
    description: "Replaces text in a file of your checkout.",
    run: ({ path, old, new: fresh, all }, context) => askRunner(context, { do: "edit", path, old, new: fresh, all }),
  }),

  tool({
    name: "write_file",
    doing: "Changing the code",
    ...inSandbox({ path, content: z.string() }),
    whenExposed: unlessInFolder,
    description: "Creates a file in your checkout, or replaces all of one.",
    run: ({ path, content }, context) => askRunner(context, { do: "write", path, content }),
  }),
];
