import { type Command } from "../../../core/terminal/command.ts";
import type { Options } from "../../demo/demo.ts";

const ABOUT = `
It runs Heddle in a throwaway folder, between a simulated GitHub and Slack, until Ctrl-C.
Its model is scripted, unless the environment or .env names a real one, whose calls may cost money.`;

export function register(program: Command): void {
  program
    .command("demo")
    .description("watch Heddle work a simulated team's day, with no account or key")
    .option("--no-open", "print the console's link without opening a browser")
    .option("--scripted", "use the scripted model even where a real one is set")
    .addHelpText("after", ABOUT)
    .examples("heddle demo", "heddle demo --no-open", "OPENAI_API_KEY=sk-… HEDDLE_STRONG_MODEL=gpt-5.6-sol heddle demo")
    .action(async (options: Options) => (await import("../../demo/demo.ts")).runDemo(options));
}
