import type { Command } from "commander";
import type { Call, StoreCall } from "./operation.ts";

type Run<Given> = <Input, Result>(
  operation: (call: Given, input?: Input) => Promise<Result>,
  input?: NoInfer<Input>,
) => Promise<Result>;

/** How a command of `heddle` calls an operation: as an admin, straight on the database, with no server. */
export type Terminal = {
  runOnStore: Run<StoreCall & Pick<Call, "settings" | "env" | "origin">>;
  /** For one that needs the policy, the Roles or the tools too. It takes longer to load. */
  runOnServices: Run<Call>;
};

/** Loads the file that adds a command to `heddle`. */
export type LoadCommand = () => Promise<{ register(program: Command, terminal: Terminal): void }>;
