import type { Command } from "commander";
import type { Environment } from "../../../core/config/parse-settings.ts";
import type { Settings } from "../../../core/config/settings.ts";
import type { Store } from "../../../core/database/store.ts";
import { nameOf } from "../../../core/people/accounts.ts";
import { terminalActor } from "../../../core/people/actors.ts";
import { hashCode, LIFE_MS } from "../../../core/people/codes.ts";
import type { Removing } from "../../../core/rights/removal.ts";
import type { Services } from "../../../core/services.ts";
import { examples, type Json } from "../../../core/terminal/options.ts";
import { print, report, table } from "../../../core/terminal/output.ts";
import { paragraphs } from "../../../core/text.ts";
import { MINUTE_MS } from "../../../core/time.ts";
import { acceptPairing, inviteAdmin, listPairings, revokePairing } from "../../../features/accounts/pairing.ts";
import { openChannel } from "../channels/definition.ts";
import { CHANNELS } from "../channels/index.ts";
import { runOnServices, runOnStore, withStore } from "./database.ts";

export function register(program: Command): void {
  program
    .command("pair")
    .description("let someone in by their code; with none, invite an admin")
    .argument("[code]", "the code that Heddle gave them in a DM")
    .option("--list", "show who is paired, and who is waiting")
    .option("--revoke <account>", "take a pairing back")
    .option("--json", "with --list: print JSON, for scripts")
    .addHelpText(
      "after",
      examples("heddle pair", "heddle pair HDL-7KQ2-M9XD-4TWB", "heddle pair --revoke telegram:1002"),
    )
    .action(async (code: string | undefined, options: Json & { list?: boolean; revoke?: string }, command: Command) => {
      const { revoke: account } = options;
      if ([code, options.list, account].filter((given) => given !== undefined).length > 1)
        command.error("Give only one of a code, --list and --revoke.");
      if (options.json && !options.list) command.error("--json goes with --list.");
      if (code !== undefined) print(await withStore((store) => accept(store, code)));
      else if (account !== undefined) print(await runOnStore(({ services }) => revoke(services, account)));
      else if (options.list) await withStore((store) => list(store, options));
      else
        print(
          await runOnServices(({ services, settings, connections }) => invite(services, settings, connections.env)),
        );
    });
}

async function accept(store: Store, code: string): Promise<string> {
  const actor = await store.transaction((tx) => acceptPairing(tx, hashCode(code.trim()), terminalActor()));
  return `Let in ${actor}, named ${JSON.stringify(await nameOf(store.db, actor))}.`;
}

async function revoke(services: Removing, account: string): Promise<string> {
  await services.store.transaction((tx) => revokePairing(tx, services, account.toLowerCase(), terminalActor()));
  return `${account} is no longer paired.`;
}

async function list({ db }: Store, options: Json): Promise<void> {
  const pairings = (await listPairings(db)).map(({ actor, state, name }) => ({ actor, state, name }));
  const rows = pairings.map(({ actor, state, name }) => [actor, state, name]);
  report(options, pairings, rows.length > 0 ? table([["ACCOUNT", "STATE", "NAME"], ...rows]) : "Nobody is paired.");
}

async function invite({ store, log }: Services, settings: Settings, env: Environment): Promise<string> {
  const { createChannelHost } = await import("../../../core/channels/host.ts");
  const chats = CHANNELS.filter(({ accounts }) => !accounts?.isLogin);
  const channels = await Promise.all(
    chats.map((each) => openChannel(each, env, createChannelHost(each.name, settings, store, log), store)),
  );
  const code = await store.transaction(({ db }) => inviteAdmin(db, terminalActor()));
  const withLinks = channels.find((channel) => channel?.startLink !== undefined);
  const opening = await withLinks?.startLink?.(code).then(
    (link) => `Open this link and press Start:\n  ${link}`,
    (error: Error) => `There is no link to open. ${error.message}`,
  );
  return paragraphs(
    `This makes one person an admin, within ${LIFE_MS.admin / MINUTE_MS} minutes. Show it to nobody else.`,
    opening,
    `Saying this to Heddle in any DM does it${opening ? " too" : ""}:\n  start ${code}`,
  );
}
