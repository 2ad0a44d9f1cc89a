import type { Db } from "../database/client.ts";

/** A message as its Channel knows it: by its Event's key or link, and by the id that it has if Heddle sent it. */
export type Linked = { key?: string; url?: string; sentId?: string };

/** Gives nothing for a link that is not to one of its messages. */
export type LinkReader = { messageAt?(link: string, db: Db): Linked | undefined | Promise<Linked | undefined> };
