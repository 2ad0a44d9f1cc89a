import type { Recipient } from "../../core/effects/effect.ts";
import { personOf } from "../../core/people/accounts.ts";
import { actorNamed } from "../../core/people/bindings.ts";
import { recognise } from "../../core/people/logins.ts";
import { channelOf } from "../../core/services.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { openPlace } from "../../workers/tools/context.ts";
import { accountsNamed, asNow } from "../../workers/tools/people.ts";

/** An issue or a pull request. */
type About = { repo?: string; number?: number };

const AUTHOR = /^(?:the )?(?:author|reporter)$/i;
const CROWD = /^(?:<!|[@!]?(?:channel|here|everyone|everybody|all)$|\S+\/\S+$)/i;
const MAX_LISTED = 8;

/** The one person whom a model means. */
export async function recipientOf(context: SessionContext, given: string, about: About = {}): Promise<Recipient> {
  const { services, thread } = context;
  const { db } = services.store;
  if (CROWD.test(given)) throw new ToolError("Heddle never notifies a whole chat, group or team. Name one person.");
  const item = { ...about, number: about.number ?? thread.number ?? undefined };
  if (AUTHOR.test(given)) return authorOf(context, item);
  const named = await accountsNamed(context, given);
  const people = new Map(
    await Promise.all(named.map(async (each) => [(await personOf(db, each.id)).id, each] as const)),
  );
  const [first, ...others] = people.values();
  if (first && others.length > 0) {
    const listed = [first, ...others].slice(0, MAX_LISTED).map(({ id }) => id);
    throw new ToolError(`${given} could be any of ${listed.join(", ")}. Ask who is meant, and give that account.`);
  }
  const found = first ?? (await linkedAs(context, given)) ?? (await byLogin(context, given, item));
  if (found) return found;
  throw new ToolError(
    `I know nobody called ${given} here. Give their name as a message shows it, or ask who is meant. For someone on an issue or a pull request, give its \`number\` too.`,
  );
}

async function authorOf(context: SessionContext, { repo, number }: About): Promise<Recipient> {
  if (!number) throw new ToolError("Give the `number` of the issue or pull request whose author is meant.");
  const { forge, place } = await openPlace(context, repo);
  const { author, writer } = await forge.item(place, number);
  if (writer.actor.kind !== "person") throw new ToolError(`A bot opened ${place.name}#${number}. Name a person.`);
  return { id: (await recognise(context.services.store, [writer.actor]))(writer.actor), name: author };
}

/** An account that has never written, but is linked to another. */
async function linkedAs({ services: { store } }: SessionContext, given: string): Promise<Recipient | undefined> {
  const id = await actorNamed(store.db, given.toLowerCase());
  const isLinked = (await personOf(store.db, id)).accounts.length > 1;
  return isLinked ? asNow(store.db, { id, name: given.replace(/^\w+:/, "") }) : undefined;
}

/** Nearly every name is somebody's login, so it counts only for one of the repository's people or of the item's. */
async function byLogin(
  context: SessionContext,
  given: string,
  { repo, number }: About,
): Promise<Recipient | undefined> {
  if (!number) return;
  const { services } = context;
  const { forge, place } = await openPlace(context, repo);
  const channel = channelOf(services, place);
  const name = given.replace(`${place.channel}:`, "").replace(/^@/, "");
  const account = /^[\w-]+$/.test(name) && (await channel.findAccount?.(`${place.channel}:${name}`, place));
  if (!account) return;
  const id = (await recognise(services.store, [account]))(account);
  const tookPart = async () =>
    [await forge.item(place, number), ...(await forge.remarks(place, number))].some(
      ({ writer }) => writer.actor.id === account.id,
    );
  return (await channel.trusts(id, place)) || (await tookPart()) ? { id, name } : undefined;
}
