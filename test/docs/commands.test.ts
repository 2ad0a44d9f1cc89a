import { readFileSync } from "node:fs";
import { assert, expect, test } from "vitest";
import { createProgram } from "../../apps/bot/commands/index.ts";
import { commandsIn, faultsIn, mentionedCommands, shellCommands } from "./pages.ts";

/** What may stand before the command's own words: settings, and programs that run it. */
const LEAD = /^(?:[A-Z_]+=\S* |export |npx |sudo -u \S+ |env -C \S+ |docker (?:compose )?exec (?:-T )?\S+ )*/;

function argumentsOf(program, commands) {
  return commands.flatMap(({ words, at }) => {
    const [name, ...args] = words.slice(`${words.join(" ")} `.match(LEAD)[0].split(" ").length - 1);
    return name === program && args.length > 0 ? { args, at } : [];
  });
}

/** A value in capitals stands for the reader's own, and a path is one on their machine. */
const sparing = (parseArg) => (value, previous) => (/^(?:[A-Z]+$|\/)/.test(value) ? value : parseArg(value, previous));

const SILENT = { writeOut() {}, writeErr() {} };

function disarm(command) {
  const inputs = [...command.options, ...command.registeredArguments];
  if (command.commands.length === 0 || inputs.length > 0) command.action(() => {});
  for (const input of inputs) input.parseArg &&= sparing(input.parseArg);
  for (const inner of command.commands) disarm(inner.configureOutput(SILENT));
}

/** By the real commands, with their actions taken out. An example's tenant is not on this machine. */
async function parse(words, tolerated = []) {
  const args = words[0] === "--tenant" ? words.slice(2) : words;
  const program = (await createProgram(args[0])).configureOutput(SILENT);
  for (const command of program.commands) disarm(command.configureOutput(SILENT));
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error.exitCode !== 0 && !tolerated.includes(error.code.replace("commander.", ""))) throw error;
  }
}

test("every `heddle` line of an example parses", async () => {
  expect(await faultsIn(argumentsOf("heddle", shellCommands), ({ args }) => parse(args))).toEqual([]);
});

test("every command and flag that a sentence names exists", async () => {
  const tolerated = [
    "help",
    "missingArgument",
    "optionMissingArgument",
    "missingMandatoryOptionValue",
    "invalidArgument",
  ];
  expect(await faultsIn(argumentsOf("heddle", mentionedCommands), ({ args }) => parse(args, tolerated))).toEqual([]);
});

test.each([
  ["npx heddle polcy show", "unknown command"],
  ["A=b heddle policy show --yaml > a.yml # c", "unknown option"],
  ['T=$(heddle token create "a b" c)', "too many arguments"],
  ["a | docker compose exec -T server heddle policy set", "missing required argument"],
])("finds the fault in %s", async (line, fault) => {
  const [{ args }] = argumentsOf(
    "heddle",
    commandsIn(line).map((words) => ({ words })),
  );
  await expect(parse(args)).rejects.toThrow(fault);
});

test("every `npm run` names a script", async () => {
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  const runs = argumentsOf("npm", [...shellCommands, ...mentionedCommands]).filter(({ args }) => args[0] === "run");
  const check = ({ args }) => {
    const name = args.slice(1).find((word) => !word.startsWith("-"));
    assert(name in scripts, `there is no script ${name}`);
  };
  expect(await faultsIn(runs, check)).toEqual([]);
});
