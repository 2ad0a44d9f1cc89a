import type { Store } from "../../core/database/store.ts";
import { LIFE_MS } from "../../core/people/codes.ts";
import type { Json } from "../../core/terminal/command.ts";
import { type Command } from "../../core/terminal/command.ts";
import { print, report, table } from "../../core/terminal/output.ts";
import { paragraphs } from "../../core/text.ts";
import { MINUTE_MS } from "../../core/time.ts";
import type { Call } from "../../workers/feature/operation.ts";
import type { Terminal } from "../../workers/feature/terminal.ts";
import { peopleOperations as people } from "./operations.ts";
import { listPairings } from "./pairing.ts";

export function register(program: Command, { runOnStore, runOnServices, startLink }: Terminal): void {
  program
    .command("pair")
    .description("let someone in by their code; with none, invite an admin")
    .argument("[code]", "the code that Heddle gave them in a DM")
    .option("--list", "show who is paired, and who is waiting")
    .option("--revoke <account>", "take a pairing back")
    .option("--json", "with --list: print JSON, for scripts")
    .examples("heddle pair", "heddle pair HDL-7KQ2-M9XD-4TWB", "heddle pair --revoke telegram:1002")
    .action(async (code: string | undefined, options: Json & { list?: boolean; revoke?: string }, command: Command) => {
      const { revoke: account } = options;
      if ([code, options.list, account].filter((given) => given !== undefined).length > 1)
        command.error("Give only one of a code, --list and --revoke.");
      if (options.json && !options.list) command.error("--json goes with --list.");
      if (code !== undefined) print(await runOnStore(people.pair, { code }));
      else if (account !== undefined) print(await runOnStore(people.unpair, { account }));
      else if (options.list) await runOnStore(({ services }) => list(services.store, options));
      else print(await runOnServices((call) => invite(call, startLink)));
    });
  program
    .command("rebind")
    .description("give a GitHub login's rights to the account that has that login now")
    .argument("<login>", "one that an Alert says has changed hands")
    .examples("heddle rebind github:ada")
    .action(async (account: string) => print(await runOnStore(people.rebind, { account })));
}

async function list({ db }: Store, options: Json): Promise<void> {
  const pairings = (await listPairings(db)).map(({ actor, state, name }) => ({ actor, state, name }));
  const rows = pairings.map(({ actor, state, name }) => [actor, state, name]);
  report(options, pairings, rows.length > 0 ? table([["ACCOUNT", "STATE", "NAME"], ...rows]) : "Nobody is paired.");
}

async function invite(call: Call, startLink: Terminal["startLink"]): Promise<string> {
  const { code } = await people.invite(call);
  const opening = await startLink(call, code).then(
    (link) => link && `Open this link and press Start:\n  ${link}`,
    (error: Error) => `There is no link to open. ${error.message}`,
  );
  return paragraphs(
    `This makes one person an admin, within ${LIFE_MS.admin / MINUTE_MS} minutes. Show it to nobody else.`,
    opening,
    `Saying this to Heddle in any DM does it${opening ? " too" : ""}:\n  start ${code}`,
  );
}
