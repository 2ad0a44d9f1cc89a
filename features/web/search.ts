import { z } from "zod";
import { outside } from "../../core/events/exposure.ts";
import { pin } from "../../core/journals/pins.ts";
import { hasTrustedRequester } from "../../core/people/authority.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { quoted } from "../../workers/agent/quote.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { noteAddresses } from "../../workers/tools/reading.ts";
import { recency, search } from "./search-services.ts";
import { canSearch, searchServiceOf } from "./settings.ts";

/** What went to the service and what came back, which is therefore no secret from it. */
type Searched = { text: string; urls: string[] };

const PIN = "searched";

const searchesOf = ({ journal }: SessionContext) =>
  journal.steps.flatMap((step) => (step.kind === "pin" && step.name === PIN ? (step.value as Searched) : []));

/** The addresses that the Session's searches have given. No model wrote them. */
export const foundAddresses = (context: SessionContext): string[] => searchesOf(context).flatMap(({ urls }) => urls);

const wordsIn = (text: string) =>
  text
    .toLowerCase()
    .split(/[\s,.;:!?"'()]+/)
    .filter(Boolean);

function isAllKnown(context: SessionContext, queries: string[]): boolean {
  const known = new Set(searchesOf(context).flatMap(({ text }) => wordsIn(text)));
  return queries.flatMap(wordsIn).every((word) => known.has(word));
}

const query = z
  .string()
  .trim()
  .min(1)
  .max(400)
  .refine((text) => text.split(/\s+/).length <= 50, "Use up to 50 words.");

const queriesOf = ({ query, more = [] }: { query: string; more?: string[] }) => [query, ...more];

export const webSearch = tool({
  name: "web_search",
  // It changes nothing, but its words leave the installation, which the gate weighs only for more than a read.
  radius: "reply",
  doing: "Searching the web",
  isUsable: ({ services, session }) => hasTrustedRequester(session) && canSearch(services.env),
  description:
    "Searches the web. `fetch_url` reads a result. Queries go to an outside service, so put nothing private in them. Give all that you need in one call: later ones may wait for an Approval.",
  args: z.object({
    query,
    more: z.array(query).max(3).optional().describe("Other queries."),
    within: recency.optional(),
  }),
  // Work in public has been given no secret to let out.
  whenExposed: (args, _, context) =>
    context.session.visibility === "public" || isAllKnown(context, queriesOf(args)) ? "free" : "words",
  show: (args) => ["Search the web for:", ...queriesOf(args).map((each) => oneLine(each, Infinity))].join("\n"),
  async run(args, context) {
    const { services, journal, signal } = context;
    const service = searchServiceOf(services.env);
    if (!service) throw new ToolError("No search service is connected any more.");
    const shown: string[] = [];
    for (const words of queriesOf(args)) {
      const found = await search(service, { words, within: args.within }, signal).catch((error: unknown) => {
        if (!(error instanceof ToolError) || shown.length === 0) throw error;
        shown.push(`The other searches were not made: ${error.message}`);
      });
      if (!found) break;
      const listed = found.map(({ url, title, text }) => `${oneLine(title, 200)}\n${url}\n${oneLine(text, 400)}`);
      const urls = found.map(({ url }) => url);
      if (found.length > 0) journal.expose(outside("web"));
      noteAddresses(context, urls.join("\n"));
      journal.add(pin(PIN, { text: paragraphs(words, ...listed), urls } satisfies Searched));
      shown.push(quoted(paragraphs(...listed) || "Nothing was found.", { of: `a search for ${words}` }));
    }
    return paragraphs(...shown);
  },
});
