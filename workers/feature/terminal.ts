import type { Environment } from "../../core/config/settings.ts";
import type { Forge } from "../../core/forge/forge.ts";
import type { Remote } from "../../core/forge/git-cache.ts";
import type { Log } from "../../core/logs/log.ts";
import type { createModels } from "../../core/models/index.ts";
import type { Place } from "../../core/places/places.ts";
import { type Command } from "../../core/terminal/command.ts";
import type { Call, StoreCall } from "./operation.ts";

type VisitedPull = { forge: Forge; place: Place; number: number; remote: Remote };

export type SandboxOptions = {
  /** Where the commits are: on a server, or in the git objects of the checkout at `top`. */
  code: Remote | { objects: string; top?: string };
  base: string;
  /** With it, the setup step runs at `base`, and may reach the package registries. Nothing else reaches any host. */
  install?: { setup?: string };
};

/** Each `id` has files of its own, which are put back to the commit `at` for each command. */
export type LocalSandbox = {
  run(id: string, trial: { at: string; command: string }): Promise<{ text: string; exitCode?: number }>;
  close(): Promise<void>;
};

type Run<Given> = <Input, Result>(
  operation: (call: Given, input?: Input) => Promise<Result>,
  input?: NoInfer<Input>,
) => Promise<Result>;

/** What the app hands to a command of `heddle`. It calls operations as an admin, straight on the database. */
export type Terminal = {
  runOnStore: Run<StoreCall & Pick<Call, "settings" | "env" | "origin">>;
  /** For one that needs the policy, the Roles or the tools too. It takes longer to load. */
  runOnServices: Run<Call>;
  /** A link that opens a DM with Heddle and says this code, where a Channel has one. */
  startLink: (call: Call, code: string) => Promise<string | undefined>;
  // The rest need no Heddle to be running.
  loadSettings: () => Promise<Pick<Call, "env" | "settings">>;
  /** The settings of the model that was chosen in the console. */
  storedModel: (env: Environment) => Promise<Environment>;
  pluginProviders: (env: Environment) => Promise<Parameters<typeof createModels>[2]>;
  forgeUrl: (env: Environment) => Promise<string>;
  visitPull: (url: string, env: Environment, means: { log: Log; folder: string }) => Promise<VisitedPull>;
  /** A Runner's sandbox in this process, or why there is none. */
  openSandbox: (options: SandboxOptions) => Promise<LocalSandbox | string>;
};

type Heading =
  | "Get started:"
  | "Work with Heddle:"
  | "See what it did:"
  | "Decide what it may do:"
  | "Connect people and programs:"
  | "Keep its data:";

type Load = () => Promise<{ register: (program: Command, terminal: Terminal) => void }>;

/** Files that add commands to `heddle`: by their heading in the help, and then by the names that they add. */
export type Cli = Partial<Record<Heading, Record<string, Load>>>;
