import { type Command } from "../../../core/terminal/command.ts";
import { print } from "../../../core/terminal/output.ts";
import { pause } from "../operations/pause.ts";
import { runOnStore } from "./database.ts";

/** Says whether it changed anything. */
const change = (paused: boolean) =>
  runOnStore(async (call) => {
    const was = await pause.read(call);
    await pause[paused ? "begin" : "end"](call);
    return was.paused !== paused;
  });

export function register(program: Command): void {
  program
    .command("pause")
    .description("stop all work on every machine; Events are still stored")
    .examples("heddle pause")
    .action(async () => print(`${(await change(true)) ? "Paused" : "Already paused"}. \`heddle resume\` goes on.`));
  program
    .command("resume")
    .description("go on after a pause, with the Events that came meanwhile")
    .examples("heddle resume")
    .action(async () => print((await change(false)) ? "Resumed." : "Heddle was not paused."));
}
