import { Command as Commander } from "commander";

export type Json = { json?: boolean };

/** A command of `heddle`. */
export class Command extends Commander {
  override createCommand = (name?: string) => new Command(name);

  json = () => this.option("--json", "print JSON, for scripts");

  examples = (...lines: string[]) => this.addHelpText("after", ["\nExamples:", ...lines].join("\n  "));
}
