import { expect, test } from "vitest";
import { createProgram } from "../../apps/bot/commands/index.ts";

const withDescendants = (command) => [command, ...command.commands.flatMap(withDescendants)];
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

function helpOf(command) {
  let text = "";
  command.configureOutput({ writeOut: (more) => (text += more), getOutHelpWidth: () => 80 }).outputHelp();
  return text;
}

const all = async () => withDescendants(await createProgram());

test("every command and option says what it does, and every command has an example", async () => {
  for (const command of await all()) {
    expect(helpOf(command).split("\nExamples:\n")[1], nameOf(command)).toContain(nameOf(command).replace(/ list$/, ""));
    for (const { description } of command.options) expect(description, nameOf(command)).not.toBe("");
    expect(command.description(), nameOf(command)).not.toBe("");
  }
});

test("every example is a command line that Heddle takes", async () => {
  const examples = (await all()).flatMap((command) => helpOf(command).split("\nExamples:\n")[1].split("\n"));
  const calls = examples.flatMap((line) => [...line.matchAll(/(?<= )heddle ((?:"[^"]*"|'[^']*'|[^|<>#])*)/g)]);
  expect(calls.length).toBeGreaterThan(80);
  // What the shell would fill in cannot be checked.
  for (const [, call] of calls.filter(([call]) => !/\$\(|--help/.test(call))) {
    // An example's tenant is not on this machine.
    const words = call
      .replace(/^--tenant \S+/, "")
      .match(/"[^"]*"|'[^']*'|\S+/g)
      .map((word) => word.replace(/^["']|["']$/g, ""));
    const program = await createProgram(words[0]);
    let ran = false;
    for (const command of withDescendants(program).filter((each) => each._actionHandler))
      command.action(() => void (ran = true));
    await program.parseAsync(words, { from: "user" });
    expect(ran, call).toBe(true);
  }
});

test("every list takes --json", async () => {
  const lists = (await all()).filter((command) => ["list", "history"].includes(command.name()));
  expect(lists.length).toBeGreaterThan(5);
  expect(lists.filter(({ options }) => !options.some(({ long }) => long === "--json")).map(nameOf)).toEqual([]);
});

test("the help lists every command under a heading", async () => {
  const program = await createProgram();
  const names = program.commands.map((command) => command.name());
  expect(helpOf(program)).not.toContain("\nCommands:");
  for (const name of names) expect(helpOf(program)).toContain(`\n  ${name} `);
});
