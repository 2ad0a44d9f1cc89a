import { personOf } from "../../core/people/accounts.ts";
import { identityOf } from "../../core/people/logins.ts";
import { forgeNames, type Services } from "../../core/services.ts";
import { isChat } from "../../core/threads/threads.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { offeredRights } from "../../workers/feature/feature.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";
import { accountsNamed, meansAsker } from "../../workers/tools/people.ts";

/** Of a person, a bot, or a team as `owner/slug`. */
const SEARCHABLE = /^[\w-]{1,39}(?:\[bot]|\/[\w-]+)?$/;

/** What a person is called on a Forge today, by this account or by one that is linked to it. */
async function loginOf(services: Services, actor: string): Promise<{ forge: string; login: string } | undefined> {
  const { db } = services.store;
  for (const account of (await personOf(db, actor)).accounts) {
    const known = await identityOf(db, account);
    // A login that has been given up may be another's by now.
    const [forge = "", login] = (known ? known.login : account)?.split(":") ?? [];
    if (login && forgeNames(services).includes(forge)) return { forge, login };
  }
}

export async function tellLogin({ services, session }: SessionContext): Promise<string | undefined> {
  const own = session.requester ? await loginOf(services, session.requester) : undefined;
  return own && `The asker's login on ${own.forge} is ${own.login}.`;
}

/** The login that a model means by "me", by the name of someone in a chat, or by a login. */
export async function loginNamed(context: SessionContext, given: string): Promise<string> {
  const { services, session, thread } = context;
  const name = given.replace(/^@/, "");
  if (meansAsker(name)) {
    if (!session.requester) throw new ToolError('Nobody asked for this work, so "me" is nobody. Give a login.');
    const own = await loginOf(services, session.requester);
    if (own) return own.login;
    const fix = (await offeredRights(services, context.origin)) ?? "They can give their login.";
    throw new ToolError(`The asker has linked no account there. ${fix}`);
  }
  const people = isChat(thread) ? await accountsNamed(context, name) : [];
  const logins = new Set(await Promise.all(people.map(async ({ id }) => (await loginOf(services, id))?.login)));
  logins.delete(undefined);
  const [linked] = logins;
  if (linked && logins.size === 1) return linked;
  if (SEARCHABLE.test(name)) return name;
  throw new ToolError(`"${given}" is no login, nor anyone here who has linked one. Ask for their login.`);
}
