import { MINUTE_MS } from "../../core/time.ts";
import type { Order } from "./protocol.ts";

/**
 * A command on code that nobody vouches for. It starts from the files of the commit `at` and reaches no host.
 * A Workspace's first trial `installs` the dependencies, at a commit that is vouched for: no other has the setup step.
 */
export type Trial = { at: string; command: string; installs?: boolean };

/** `exitCode` is absent where it did not run to its end. */
export type Ran = { text: string; exitCode?: number };

/** Where the terminal shows the packages that its user has installed. Node looks there for what a checkout lacks. */
export const BORROWED_MODULES = "/node_modules";

const MAX_MS = 5 * MINUTE_MS;

export const installing = (at: string): Trial => ({ at, command: "true", installs: true });

/** Narrows an Order to a trial's terms. Any new `number` has the Runner restore the files. */
export function asTrial(order: Omit<Order, "action">, { at, command, installs }: Trial, number: number): Order {
  const { workspace, terms } = order;
  const repository = workspace.repository && { ...workspace.repository, base: at };
  return {
    ...order,
    action: { do: "run", command: `PATH="$PATH:$PWD/node_modules/.bin:${BORROWED_MODULES}/.bin"; ${command}` },
    workspace: { id: workspace.id, epoch: number, repository, patch: "" },
    terms: {
      ...terms,
      timeoutMs: Math.min(terms.timeoutMs, MAX_MS),
      requireSandbox: true,
      hosts: [],
      ...(!installs && { setup: "", setupHosts: [] }),
    },
  };
}
