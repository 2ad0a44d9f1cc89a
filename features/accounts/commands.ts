import { say } from "../../core/effects/effects.ts";
import { nameOf } from "../../core/people/accounts.ts";
import { CODE, useCode } from "../../core/people/codes.ts";
import { codeSpan, paragraphs } from "../../core/text.ts";
import { getThread } from "../../core/threads/threads.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Admitted } from "../../workers/feature/admitted.ts";
import { replyOrigin } from "../../workers/feature/admitted.ts";
import { type Command, mention } from "../../workers/feature/command.ts";
import { askToConfirm, linkedWith, showAccount } from "./confirming.ts";
import { notePress } from "./in-browser.ts";
import { agreeToLink, claimLink, confirmLink, offerLink, unlink } from "./linking.ts";
import { consent, wayToLink } from "./offer.ts";
import { acceptInvitation, acceptPairing, listPairings, offerPairing, revokePairing } from "./pairing.ts";

/** Stricter than `NOTHING`: "link?" is a question, and not the command. */
const ALONE = /^[`.]?$/;
const A_CODE = new RegExp(`^\\W*(${CODE.source})\\W*$`, "i");
const A_CONSENT = new RegExp(`^(${consent(CODE.source, "[a-z]+:[\\w-]+")})\\W*$`, "i");
const AN_ACCOUNT = /^`?([a-z]+:[\w:.@-]*\w)\W*$/i;

const holderOf = ({ event, thread }: Admitted) => ({ actor: event.actor, threadId: thread.id, eventId: event.id });

const isOwnDm = ({ thread, person }: Admitted) => person.accounts.includes(thread.place.owner ?? "");

function requireDm(admitted: Admitted): void {
  if (!isOwnDm(admitted)) throw new Refusal("forbidden", "That is private, so say it to me in a DM.");
}

function requireAdmin({ trust }: Admitted): void {
  if (trust !== "admin") throw new Refusal("forbidden", "Only an admin can let people in or out.");
}

const describe = async ({ tx }: Admitted, actor: string) => showAccount(actor, await nameOf(tx.db, actor));

export async function pairingNotice(admitted: Admitted): Promise<string> {
  const code = await offerPairing(admitted.tx.db, holderOf(admitted));
  return paragraphs(
    "I do not know you yet, so I have not acted on that. Give one of my admins this code, which is good for a day:",
    codeSpan(code),
    `They let you in by telling me \`pair ${code}\`, or by running \`heddle pair ${code}\`.`,
  );
}

async function offer(admitted: Admitted): Promise<undefined> {
  requireDm(admitted);
  const { services, tx, thread, person } = admitted;
  const code = await offerLink(tx.db, holderOf(admitted));
  const way = wayToLink(services, thread, code);
  const text = paragraphs(
    way?.text,
    `To link an account in another chat, say this to me from there: \`link ${code}\``,
    person.accounts.length > 1 && `Linked so far: ${person.accounts.map(codeSpan).join(", ")}.`,
  );
  await say(tx, replyOrigin(admitted), { kind: "message", ...way, text });
}

async function claim(admitted: Admitted, hash: string): Promise<string> {
  const holder = await claimLink(admitted.tx.db, hash, admitted.event.actor);
  if (holder) return holder;
  const fix = "Say `link` in a DM for a new one, and say it from your other account.";
  throw new Refusal("not_found", `That code is wrong, used, expired or this account's own. ${fix}`);
}

async function confirm(admitted: Admitted, other: string): Promise<string> {
  const { tx, event } = admitted;
  if (isOwnDm(admitted) && (await confirmLink(tx, admitted.services, event.actor, other))) return linkedWith(other);
  const dm = await agreeToLink(tx.db, event.actor, other);
  if (!dm) throw new Refusal("not_found", "No such link is waiting for you. Say `link` to me in a DM to begin one.");
  const origin = { ...replyOrigin(admitted), thread: await getThread(tx.db, dm) };
  await askToConfirm(tx, origin, event.actor, "It has said your code. If it is not yours, do nothing.");
  return "One step is left: confirm it in the DM where you got the code.";
}

/** `argument` has a code's hash, an account, or both. */
async function link(admitted: Admitted, argument = ""): Promise<string | undefined> {
  const { tx, event } = admitted;
  const [hash, other] = [/^[^\s:]+(?=\s|$)/.exec(argument)?.[0], /\S+:\S+/.exec(argument)?.[0].toLowerCase()];
  if (!hash) return other ? confirm(admitted, other) : offer(admitted);
  // The button has opened its page too, so there is nothing to say.
  if (event.details.pressed && isOwnDm(admitted)) return notePress(tx.db, hash, event);
  const holder = await claim(admitted, hash);
  if (other) return confirm(admitted, other);
  await askToConfirm(
    tx,
    replyOrigin(admitted),
    holder,
    "If someone else gave you this code, they are after your access: do nothing.",
  );
}

export const peopleCommands: Record<string, Command> = {
  start: {
    follows: [A_CODE],
    async run(admitted, hash = "") {
      if (!isOwnDm(admitted)) {
        await useCode(admitted.tx.db, "admin", hash);
        return "Others can read that here, so it is good no more. Make another with `heddle pair`, and say it in a DM.";
      }
      const isGood = await acceptInvitation(admitted.tx.db, hash, admitted.event.actor);
      return isGood
        ? "You are now an admin. Ask me anything, or say `help`."
        : "That link is used or expired. `heddle pair` makes a new one.";
    },
  },

  pair: {
    follows: [ALONE, /^list\W*$/i, A_CODE],
    help: {
      chat: "{pair CODE}, for admins: let someone in. {pair list} shows who is, and {unpair ACCOUNT} takes it back",
    },
    async run(admitted, hash) {
      requireAdmin(admitted);
      if (hash) {
        const actor = await acceptPairing(admitted.tx, hash, admitted.event.actor);
        return `Let in ${await describe(admitted, actor)}. \`${mention(admitted)} unpair ${actor}\` undoes it.`;
      }
      requireDm(admitted);
      const pairings = await listPairings(admitted.tx.db);
      const lines = pairings.map(({ actor, name, state }) => `- ${showAccount(actor, name)}: ${state}`);
      return lines.join("\n") || "Nobody is paired. Someone who writes to me in a DM gets a code to give you.";
    },
  },

  unpair: {
    follows: [AN_ACCOUNT],
    async run(admitted, actor = "") {
      requireAdmin(admitted);
      await revokePairing(admitted.tx, admitted.services, actor.toLowerCase(), admitted.event.actor);
      return `${codeSpan(actor)} is no longer paired. If they write to me in a DM, they get a new code to give you.`;
    },
  },

  link: {
    follows: [ALONE, A_CODE, AN_ACCOUNT, A_CONSENT],
    help: { chat: "{link}, in a DM: link your other accounts. {unlink} parts this one from them" },
    run: link,
  },

  unlink: {
    follows: [ALONE, AN_ACCOUNT],
    async run({ services, tx, event }, account = event.actor) {
      const subject = account === event.actor ? "This account" : codeSpan(account);
      const wasLinked = await unlink(tx, services, account.toLowerCase(), event.actor);
      return `${subject} is ${wasLinked ? "no longer" : "not"} linked with your other accounts. To link it, say \`link\` in a DM.`;
    },
  },
};
