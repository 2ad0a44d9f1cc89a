import { existsSync, lstatSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import PQueue from "p-queue";
import { DAY_MS } from "../../core/time.ts";
import type { Order } from "../../features/runners/protocol.ts";
import { Checkout } from "./checkout.ts";
import type { Mount, Sandbox } from "./sandbox.ts";
import { createShell, JobError } from "./shell.ts";

/** `turns` keeps a Workspace's Jobs in order. */
export type Held = { checkout: Checkout; turns: PQueue };

/** The checkouts that a Runner holds. */
export class Workspaces {
  readonly #held = new Map<string, Held>();
  readonly #exposed: Map<string, Mount[]>;
  readonly #root: string;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly home: string,
    folders: Record<string, string>,
  ) {
    this.#root = join(home, "workspaces");
    mkdirSync(this.#root, { recursive: true, mode: 0o700 });
    this.#exposed = new Map(Object.entries(folders).map(([name, path]) => [name, expose(path)]));
  }

  get({ id, repository, folder: name }: Order["workspace"]): Held {
    const exposed = name ? this.#exposed.get(name) : undefined;
    if (name && !exposed) throw new JobError(`The Runner no longer has the folder ${name}.`);
    const folder = join(this.#root, name ? `${id}-${name}` : id);
    const cache = repository && join(this.home, "clones", `${repository.key}.git`);
    const { checkout, turns = new PQueue({ concurrency: 1 }) } = this.#held.get(folder) ?? {};
    // A Session may check another repository out.
    const isSame = checkout && checkout.cache === (cache ?? "");
    const held = { checkout: isSame ? checkout : new Checkout(this.sandbox, folder, cache, exposed), turns };
    this.#held.set(folder, held);
    utimes(folder, new Date(), new Date()).catch(() => {});
    return held;
  }

  /** Deletes those that have had no Job for a day. Their checkpoints are on the server. */
  async tidy(): Promise<void> {
    for (const folder of readdirSync(this.#root).map((name) => join(this.#root, name))) {
      if (Date.now() - statSync(folder).mtimeMs >= DAY_MS) await this.#remove(folder);
    }
  }

  /** Deletes one now, if there is one of that id. A Job that comes meanwhile waits, and starts from the checkpoint. */
  async discard(id: string): Promise<void> {
    const folder = join(this.#root, id);
    if (!existsSync(folder)) return;
    const turns = this.#held.get(folder)?.turns ?? new PQueue({ concurrency: 1 });
    await turns.add(() => this.#remove(folder));
  }

  async #remove(folder: string): Promise<void> {
    // Some package managers leave folders that even their owner may not change.
    const shell = createShell(this.sandbox, [{ name: "WORKSPACE", from: folder, to: "/workspace", writable: true }]);
    await shell("chmod -R u+rwX . || true");
    await rm(folder, { recursive: true, force: true });
    this.#held.delete(folder);
  }
}

/** Its owner's git would run whatever hook a command left in `.git`, so that is read-only. */
function expose(path: string): Mount[] {
  const git = lstatSync(join(path, ".git"), { throwIfNoEntry: false });
  const guarded =
    git && !git.isSymbolicLink() ? [{ name: "OWN_GIT", from: join(path, ".git"), to: "/workspace/.git" }] : [];
  return [{ name: "WORKSPACE", from: path, to: "/workspace", writable: true }, ...guarded];
}
