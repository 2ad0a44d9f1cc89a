import type { Tx } from "../../core/database/store.ts";
import type { EffectContent } from "../../core/effects/effect.ts";
import { type Origin, say } from "../../core/effects/effects.ts";
import { OutsideError } from "../../core/errors/outside-error.ts";
import { directThread } from "../../core/messages/direct.ts";
import { personOf } from "../../core/people/accounts.ts";
import { lockPeople } from "../../core/people/bindings.ts";
import { LIFE_MS } from "../../core/people/codes.ts";
import { channelOf, forgeNames, type Services } from "../../core/services.ts";
import { paragraphs } from "../../core/text.ts";
import { isChat, type Thread } from "../../core/threads/threads.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { offerLink } from "./linking.ts";

export const LINK_PATH = "/link";

/** The comment says what it does, so that nobody is talked into it unawares. */
export const consent = (code: string, holder: string): string => `${code} and give ${holder} all my access`;

/** The shortest way to link an account on the forge: a page where there can be one, and else a comment. */
export function wayToLink(
  services: Services,
  dm: Thread,
  code: string,
): Pick<EffectContent & { kind: "message" }, "text" | "buttons"> | undefined {
  const [forge] = forgeNames(services);
  if (!forge) return;
  const label = `Link ${services.titleOf(forge)}`;
  const life = `It works once, within ${LIFE_MS.link / MINUTE_MS} minutes.`;
  if (!services.publicUrl || !services.canSignIn()) {
    const comment = `${channelOf(services, { channel: forge }).mention()} link ${consent(code, dm.place.owner ?? "")}`;
    return {
      text: `Post this on any issue or pull request where I am installed, and then confirm here:\n\n\`${comment}\`\n\n${life}`,
    };
  }
  const url = `${services.publicUrl}${LINK_PATH}/${code}`;
  // An address behind a label would cost a tap more, as chat apps ask before they open one.
  if (!channelOf(services, dm.place).hasLinkButtons) return { text: paragraphs(`${label}: ${url}`, life) };
  return {
    text: `Press **${label}** to link your account there. ${life}`,
    buttons: [{ label, command: `link ${code}`, url, style: "primary" }],
  };
}

/** Someone in a chat lacks rights, and has no account on the forge yet. They are sent the way to link one, in private. */
export async function offerRights(services: Services, origin: Origin): Promise<string | undefined> {
  const { store } = services;
  const { thread, requester, eventId, journalId = "" } = origin;
  const [forge] = forgeNames(services);
  if (!requester || !forge || !isChat(thread) || !channelOf(services, thread.place).direct) return;
  const person = await personOf(store.db, requester);
  if (person.accounts.some((account) => account.startsWith(`${forge}:`))) return;
  const dm = thread.place.owner
    ? thread
    : await directThread(services, person).catch((error: unknown) => {
        if (!(error instanceof OutsideError)) throw error;
      });
  const refusedId = (await store.db.session.findUnique({ where: { id: journalId } }))?.rootId ?? eventId;
  const account = `your ${services.titleOf(forge)} account`;

  async function offer(tx: Tx): Promise<void> {
    await lockPeople(tx.db);
    if ((await tx.db.code.count({ where: { refusedId, eventId, expiresAt: { gt: new Date() } } })) > 0) return;
    const holder = { actor: dm?.place.owner ?? person.accounts[0] ?? "", threadId: (dm ?? thread).id, eventId };
    const code = await offerLink(tx.db, holder, refusedId);
    const way = dm && wayToLink(services, dm, code);
    if (!dm || !way) return;
    const text = paragraphs(`What you asked for needs ${account}. Link it, and I will go on by myself.`, way.text);
    await say(tx, { thread: dm, eventId, requester }, { kind: "message", ...way, text });
  }
  await store.transaction(offer);
  const how = dm
    ? `I have sent you the way to link ${account}${dm.id === thread.id ? "" : " in a DM"}`
    : `Say \`link\` to me in a DM to link ${account}`;
  return `${how}. Once that is done, I go on by myself.`;
}
