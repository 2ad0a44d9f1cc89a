import { setImmediate } from "node:timers/promises";
import markdownIt from "markdown-it";
import { z } from "zod";
import { outside } from "../../core/events/exposure.ts";
import { trustOf } from "../../core/rights/trust.ts";
import { matchesName } from "../../policies/patterns.ts";
import { DeniedError } from "../../workers/agent/tool.ts";
import { type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import { from } from "../../workers/tools/context.ts";
import { page, toLines } from "../../workers/tools/page.ts";
import { noteAddresses } from "../../workers/tools/reading.ts";
import { foundAddresses } from "./search.ts";

const MAX_MESSAGES = 200;

const { linkify } = markdownIt();

/** A fragment is never sent, so it tells no two addresses apart. */
const sent = (url: string) => (URL.canParse(url) ? new URL(url).href.split("#")[0] : undefined);

/** With Markdown's escapes undone, and the ticks around code kept out of the address. */
const linksIn = (text: string) =>
  (linkify.match(text.replace(/\\(\p{P}|\p{S})/gu, "$1").replaceAll("`", " ")) ?? []).map(({ url }) => sent(url));

/** Words that a model wrote (Heddle's own, a Schedule's) do not count, nor does editing someone else's. */
async function wasLinked({ services, thread }: SessionContext, url: URL): Promise<boolean> {
  const said = await services.store.db.$queryRaw<{ actor: string; text: string }[]>`
    SELECT actor, text FROM "Event" said
    WHERE "threadId" = ${thread.id} AND "actorKind" = 'person' AND text ILIKE '%http%'
      AND (kind IN ('message', 'opened', 'review')
        OR (kind = 'edit' AND EXISTS (SELECT FROM "Event" WHERE key = said.subject AND actor = said.actor)))
    ORDER BY "sentAt" DESC LIMIT ${MAX_MESSAGES}`;
  for (const { actor, text } of said) {
    // So many long messages are too much to search without a pause.
    await setImmediate();
    const isLinker = linksIn(text).includes(sent(url.href));
    if (isLinker && (await trustOf(services, actor, thread.place)) !== "stranger") return true;
  }
  return false;
}

export const fetchUrl = tool({
  name: "fetch_url",
  doing: "Reading a web page",
  description:
    "Reads a web page as text: a link exactly as a trusted person gave it in this Thread or as a search gave it, or any on a host that the policy lists.",
  args: z.object({ url: z.url({ protocol: /^https?$/ }).max(4000), from }),
  async run(args, context) {
    const { hosts } = context.services.live.policy.fetch;
    const isListed = ({ hostname }: URL) => matchesName(hosts, [hostname]);
    const url = new URL(args.url);
    const isLinked = foundAddresses(context).map(sent).includes(sent(url.href)) || (await wasLinked(context, url));
    if (!isLinked && !isListed(url)) {
      throw new DeniedError(
        `No trusted person has linked this very address in this Thread, and ${url.hostname} is not under \`fetch.hosts\` in the policy. The asker can post the link, or an admin can list the host.`,
      );
    }
    context.journal.expose(outside("web"));
    const { fetchPage } = await import("./page.ts");
    // An address of the model's own making can hold anything, so no redirect may carry it off the listed hosts.
    const found = await fetchPage(url, { signal: context.signal, mayFollow: (next) => isLinked || isListed(next) });
    const shown = `${found.url.href}\n${page(context, toLines(found.text), args.from)}`;
    noteAddresses(context, shown);
    return shown;
  },
});
