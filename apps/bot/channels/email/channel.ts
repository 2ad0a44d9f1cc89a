import type { Channel, ChannelHost } from "../../../../core/channels/channel.ts";
import type { Store } from "../../../../core/database/store.ts";
import type { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Place } from "../../../../core/places/places.ts";
import { ensureCursor } from "./cursor.ts";
import { download } from "./files.ts";
import { checkImap } from "./imap.ts";
import { accountOf } from "./oauth.ts";
import { plan } from "./send.ts";
import { createResolver } from "./sender.ts";
import type { Settings } from "./settings.ts";
import { checkSmtp } from "./smtp.ts";
import { actorOf, CHANNEL, directThread, peopleOf, sharedAddressOf } from "./threads.ts";
import { watch } from "./watch.ts";

export function createChannel({ mailboxes, dnsServer }: Settings, host: ChannelHost, { db }: Store): Channel {
  const accounts = mailboxes.map((mailbox) => accountOf(mailbox, host));
  const [{ address, isShared }] = mailboxes;
  const resolve = createResolver(dnsServer);
  const readersOf = (place: Place) => peopleOf(place).map(actorOf);
  let stops: (() => Promise<void>)[] = [];

  /** A refusal counts before an outage, and IMAP's before SMTP's. */
  async function check(): Promise<void> {
    const outcomes = await Promise.allSettled(accounts.flatMap((account) => [checkImap(account), checkSmtp(account)]));
    const errors = outcomes.flatMap((each) => (each.status === "rejected" ? (each.reason as OutsideError) : []));
    const error = errors.find(({ isPassing }) => !isPassing) ?? errors[0];
    if (error) throw error;
  }

  return {
    name: CHANNEL,
    routes: {},
    manner:
      "This is email, where each message costs its readers time: give one complete answer in Markdown, with the " +
      "conclusion first, and no subject line, greeting or signature.",
    cannotEdit: true,
    async start() {
      // Mail passwords expire, and no other Channel should wait for a new one. `watch` tells of IMAP's faults.
      for (const account of accounts) checkSmtp(account).catch((err: Error) => host.log.error({ err }, err.message));
      for (const account of accounts) await ensureCursor(host, account);
      stops = accounts.map((account) =>
        host.runAlone(`watch:${account.address}`, (signal) => watch({ host, db, account, resolve }, signal)),
      );
    },
    async stop() {
      await Promise.all(stops.map((stop) => stop()));
    },
    check,
    mention: () => address,
    // Anyone can write. People are trusted by the policy, or by an account that they have linked.
    trusts: () => Promise.resolve(false),
    readersOf,
    isReader: async (actor, place) => readersOf(place).includes(actor),
    isSharedInbox: (place) => sharedAddressOf(place) !== undefined,
    direct: isShared ? undefined : async (actor) => directThread(actor),
    download: (file, maxBytes) => download(accounts, file, maxBytes),
    plan: (effect, thread, replaces) => plan({ db, log: host.log, accounts }, effect, thread, replaces),
  };
}
