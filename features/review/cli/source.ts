import { type Environment, SettingError } from "../../../core/config/settings.ts";
import { openCheckout } from "../../../core/forge/checkout.ts";
import type { Repository } from "../../../core/forge/repository.ts";
import type { Log } from "../../../core/logs/log.ts";
import type { SandboxOptions, Terminal } from "../../../workers/feature/terminal.ts";
import type { Change } from "../change.ts";
import { loadPull } from "../pull.ts";

/** `hint` is for someone who may have meant something else. */
export type Source = { name: string; repository: Repository; change: Change; hint?: string } & Pick<
  SandboxOptions,
  "code"
>;

type Choice = { target?: string; base?: string; staged?: boolean };

/** `folder` is for a clone, where one is needed. */
export async function openSource(
  terminal: Terminal,
  { target, base, staged }: Choice,
  env: Environment,
  means: { log: Log; folder: string },
): Promise<Source> {
  if (staged && target) throw new SettingError("--staged takes no branch or URL.");
  if (target && /^https?:\/\//i.test(target)) {
    if (base) throw new SettingError("A pull request has its own base, so leave out --base.");
    const { forge, place, number, remote } = await terminal.visitPull(target, env, means);
    const [pull, remarks] = await Promise.all([forge.pull(place, number), forge.remarks(place, number)]);
    const { change } = await loadPull(forge, place, pull, remarks);
    return { name: `${place.name}#${number}`, repository: forge.repository(place), change, code: remote };
  }

  const checkout = await openCheckout(process.cwd());
  const { repository } = checkout;
  const code = await checkout.folders();
  const alone = { unlisted: 0, said: [], background: [] };
  if (staged)
    return { name: "the staged changes", repository, code, change: { ...(await checkout.staged()), ...alone } };

  const { name, messages, ...diff } = await checkout.branch(target, base);
  const change = { ...diff, ...alone, background: [{ of: "its commit messages", text: messages }] };
  const isDirty = !target && (await checkout.hasUncommitted());
  const hint = isDirty ? "Uncommitted changes are left out. Stage them and use --staged, or commit them." : undefined;
  return { name: `${target ?? "HEAD"} against ${name}`, repository, code, change, hint };
}
