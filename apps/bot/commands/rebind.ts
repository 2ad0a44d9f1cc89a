import type { Command } from "commander";
import { terminalActor } from "../../../core/people/actors.ts";
import { parseActor } from "../channels/accounts.ts";
import { withStore } from "./database.ts";
import { examples } from "./options.ts";
import { print } from "./output.ts";

export function register(program: Command): void {
  program
    .command("rebind")
    .description("give a GitHub login's rights to the account that has that login now")
    .argument("<login>", "one that an Alert says has changed hands")
    .addHelpText("after", examples("heddle rebind github:ada"))
    .action(async (login: string) => {
      const { rebind } = await import("../../../core/rights/rebind.ts");
      print(await withStore((store) => rebind({ store, parseActor }, login, terminalActor())));
    });
}
