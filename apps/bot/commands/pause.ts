import type { Command } from "commander";
import { terminalActor } from "../../../core/people/actors.ts";
import { setPaused } from "../../../core/policy/pause.ts";
import { withStore } from "./database.ts";
import { examples } from "./options.ts";
import { print } from "./output.ts";

const change = (paused: boolean) => withStore((store) => setPaused(store, paused, terminalActor()));

export function register(program: Command): void {
  program
    .command("pause")
    .description("stop all work on every machine; Events are still stored")
    .addHelpText("after", examples("heddle pause"))
    .action(async () => print(`${(await change(true)) ? "Paused" : "Already paused"}. \`heddle resume\` goes on.`));
  program
    .command("resume")
    .description("go on after a pause, with the Events that came meanwhile")
    .addHelpText("after", examples("heddle resume"))
    .action(async () => print((await change(false)) ? "Resumed." : "Heddle was not paused."));
}
