import type { Db } from "../database/client.ts";
import type { Event } from "../database/generated/client.ts";
import type { Linked, LinkReader } from "../events/linked.ts";

type Found = {
  /** Oldest first. One link can stand for several, such as a comment and its edits. */
  events: Event[];
  /** It has the form of a link to a comment or a message. */
  isLink: boolean;
  /** Where the link is to something that Heddle wrote. `events` then holds the one that this answers, if any. */
  own?: { threadId: string };
};

const WRITTEN = ["message", "file", "review", "summary", "issue", "pull"];

const ITEM = /^(https?:\/\/[^/]+)\/([\w.-]+\/[\w.-]+)\/(issues|pull|discussions)\/(\d+)[^#]*(?:#(.*))?$/;

/** People copy an issue's or a pull request's link in any letter case, with a tab's path or a query on it. */
async function itemLinks(db: Db, link: string): Promise<string[]> {
  const [, site, typed, section, number, anchor = ""] = ITEM.exec(link.toLowerCase()) ?? [];
  if (!site || !typed) return [];
  const places = await db.place.findMany({ where: { name: { equals: typed, mode: "insensitive" } } });
  const names = [typed, ...places.map(({ name }) => name).filter((name) => name.toLowerCase() === typed)];
  // A description's Event has the link of its page.
  const part = /^(?:(?:issue|discussion)-\d+|top|)$/.test(anchor)
    ? ""
    : `#${anchor.replace(/^r(?=\d)/, "discussion_r")}`;
  const sections = section === "discussions" ? [section] : ["issues", "pull"];
  return names.flatMap((name) =>
    sections.map((each) => `${site.replace("//www.", "//")}/${name}/${each}/${number}${part}`),
  );
}

/** By an Event's id, or a link as someone pasted it. */
export async function findEvents(db: Db, pasted: string, readers: LinkReader[] = []): Promise<Found> {
  const given = pasted.trim().replace(/^<|>$/g, "");
  const link = /^[\w.-]+\.[a-z]+\//i.test(given) ? `https://${given}` : given;
  const linked = (await Promise.all(readers.map(async (each) => each.messageAt?.(link, db)))).flatMap(
    (one) => one ?? [],
  );
  const all = (field: keyof Linked) => linked.flatMap((each) => each[field] ?? []);
  const items = await itemLinks(db, link);
  const urls = [link, link.replace(/\/?(?:\?[^#]*)?(?=#|$)/, ""), ...items, ...all("url")];
  const OR = [{ id: given }, { url: { in: urls } }, { key: { in: all("key") } }, { subject: { in: all("key") } }];
  const events = await db.event.findMany({ where: { OR }, orderBy: { seq: "asc" } });
  const isLink = linked.length + items.length > 0;
  if (!isLink || events.some(({ actorKind }) => actorKind !== "self")) return { events, isLink };

  // No index serves this, so it is asked last. A label or a closing has its page's link, and is not what was meant.
  const messages = [...urls.map((url) => ({ url })), ...all("sentId").map((id) => ({ id }))];
  const own = await db.effect.findFirst({
    where: {
      AND: [
        { OR: messages.map((message) => ({ sent: { array_contains: [message] } })) },
        { OR: WRITTEN.map((equals) => ({ content: { path: ["kind"], equals } })) },
      ],
    },
    orderBy: { seq: "asc" },
    select: { eventId: true, threadId: true },
  });
  return own ? { events: await db.event.findMany({ where: { id: own.eventId } }), isLink, own } : { events, isLink };
}
