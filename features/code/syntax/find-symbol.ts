import { z } from "zod";
import { counted, fitting, paragraphs } from "../../../core/text.ts";
import { toolsFor } from "../../../workers/agent/tool.ts";
import { repo } from "../../../workers/tools/context.ts";
import { pageLength, type Reader } from "../../../workers/tools/page.ts";
import { type Open, ref } from "../open.ts";
import { filesSpelling, inTurns, parseAt, testsLast } from "./candidates.ts";
import { definitionExcerpt, showExcerpt, useExcerpt } from "./excerpt.ts";
import { NAME, type Parsed } from "./parse.ts";

const MAX_NAMES = 10;
const MAX_FILES = 200;
const MAX_DEFINITIONS = { whole: 3, inAll: 12 };
const MAX_LINES_OF_DEFINITION = 80;
const MAX_USES = 15;

/** Of `Cart.total()`, `Cart#total` and `cart::total`, it is the last word. */
const name = z
  .string()
  .max(200)
  .transform((given) => given.replace(/\(.*/s, "").split(/[.#:]/).at(-1)?.trim() ?? "")
  .pipe(z.string().regex(NAME, "give the name of a function, type or constant, and no pattern"));

function account(name: string, files: Parsed[], unread: number, room: number): string {
  const named = <Each extends { name: string }>(all: Each[]) => all.filter((each) => each.name === name);
  const found = files.flatMap((file) => named(file.definitions).map((definition) => ({ file, definition })));
  const most = found.length > MAX_DEFINITIONS.whole ? 4 : MAX_LINES_OF_DEFINITION;
  const definitions = found.map(({ file, definition }) => definitionExcerpt(file, definition, most));
  const uses = inTurns(files.map((file) => named(file.uses).map((use) => useExcerpt(file, use, 0))));
  if (definitions.length + uses.length + unread === 0)
    return `## ${name}\nNot found by syntax. It may be a dependency's, or in another language: try search_code.`;

  const first = definitions.slice(0, MAX_DEFINITIONS.inAll).map(showExcerpt);
  const defined = fitting(first.join("\n").split("\n"), room * 0.7).join("\n");
  const used = fitting(uses.slice(0, MAX_USES).map(showExcerpt), room - defined.length);
  const isCut = first.length < definitions.length || defined !== first.join("\n");
  return [
    `## ${name}: ${counted(definitions.length, "definition")}${isCut ? ", not all shown" : ""}`,
    defined,
    `## ${name}: ${counted(uses.length, "use")}${used.length < uses.length ? `, ${used.length} shown` : ""}`,
    ...used,
    unread > 0 && `(Not read: ${counted(unread, "more file")} with this word. Give a \`path\`.)`,
  ]
    .filter(Boolean)
    .join("\n");
}

export const findSymbol = <Context extends Reader>(open: Open<Context>) =>
  toolsFor<Context>()({
    name: "find_symbol",
    doing: "Searching the code",
    description:
      "Shows the definitions of functions, types or constants, and their callers and other uses. It goes by syntax and name, so namesakes come too.",
    args: z.object({
      names: z.array(name).min(1).max(MAX_NAMES),
      path: z.string().optional().describe("A file, folder or glob."),
      repo,
      ref,
    }),
    async run({ names: given, path, ...where }, context) {
      const { repository, sha, note } = await open(context, where);
      const names = [...new Set(given)];
      const [likely, all] = await Promise.all([
        filesSpelling(repository, sha, { names, how: "asIfDefined", path }),
        filesSpelling(repository, sha, { names, how: "anywhere", path }),
      ]);
      const lists = names.map((each) =>
        [...(likely.files.get(each) ?? []), ...(all.files.get(each) ?? [])].sort(testsLast),
      );
      const paths = [...new Set(inTurns(lists))].slice(0, MAX_FILES);
      const files = await parseAt(repository, sha, paths.toSorted(testsLast), names);
      const read = new Set(files.map((file) => file.path));
      const unread = (each: string) => [...(all.files.get(each) ?? [])].filter((file) => !read.has(file)).length;
      const room = pageLength(context) / Math.max(2, names.length);
      const text = paragraphs(
        ...names.map((each) => account(each, files, unread(each), room)),
        !all.isWhole && "(The search stopped early, as a name is too common. Give a `path`.)",
      );
      note?.(text);
      return text;
    },
  });
