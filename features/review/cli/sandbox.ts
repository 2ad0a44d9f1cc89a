import { EMPTY_TREE } from "../../../core/forge/git-reader.ts";
import type { LocalSandbox, Terminal } from "../../../workers/feature/terminal.ts";
import type { Source } from "./source.ts";

type Wishes = { run?: boolean; install?: boolean; setup?: string };

/** A review does without one in silence, unless its user has asked for something of it. */
export async function sandboxOf(
  terminal: Terminal,
  { code, change: { base } }: Source,
  { run, install, setup }: Wishes,
  tell: (text: string) => void,
): Promise<LocalSandbox | undefined> {
  if (run === false || base === EMPTY_TREE) return;
  const sandbox = await terminal.openSandbox({ code, base, install: install ? { setup } : undefined });
  if (typeof sandbox !== "string") return sandbox;
  if (install) tell(`Nothing is installed or run, as there is no sandbox: ${sandbox}.`);
}
