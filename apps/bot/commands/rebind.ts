import type { Command } from "commander";
import { examples } from "../../../core/terminal/options.ts";
import { print } from "../../../core/terminal/output.ts";
import { people } from "../operations/people.ts";
import { runOnStore } from "./database.ts";

export function register(program: Command): void {
  program
    .command("rebind")
    .description("give a GitHub login's rights to the account that has that login now")
    .argument("<login>", "one that an Alert says has changed hands")
    .addHelpText("after", examples("heddle rebind github:ada"))
    .action(async (account: string) => print(await runOnStore(people.rebind, { account })));
}
