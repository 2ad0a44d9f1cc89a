import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { isInContainer } from "../../../core/config/container.ts";
import { type Check, fail, off, ok, warn } from "../../../core/health/check.ts";
import { openSandbox } from "../../runner/sandbox.ts";
import { checkLimits } from "./limits.ts";
import type { Stored } from "./stored.ts";

const APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

export async function checkSandbox(stored?: Stored): Promise<Check[]> {
  const git = spawnSync("git", ["--version"], { encoding: "utf8" });
  return [
    git.status === 0
      ? ok("git", `${git.stdout.trim()}.`)
      : fail("git", "git is not on the PATH, so no code can be read.", "apt install git, or brew install git"),
    ...(await checkLocal(stored)),
    ...(stored?.sandboxes ?? []),
  ];
}

async function checkLocal(stored?: Stored): Promise<Check[]> {
  const { local = true, require_sandbox: isRequired = true } = stored?.policy.runners ?? {};
  if (!local)
    return [off("bubblewrap", "The policy starts no Runner here.", "Set runners.local to true, if it should.")];
  const { fault, canSizeTmpfs } = await openSandbox({ tools: [], hidden: [] });
  const limits = checkLimits(stored?.policy.runners, canSizeTmpfs);
  if (!fault) return [ok("bubblewrap", "Commands run confined."), ...limits];
  const outcome = isRequired
    ? "The coder runs no commands here"
    : "Commands run unconfined, and can read Heddle's secrets";
  return [warn("bubblewrap", `${outcome}: ${fault}.`, fixHere()), ...(isRequired ? [] : limits)];
}

function fixHere(): string {
  if (process.platform !== "linux") return "Add a Runner on Linux (docs/runners.md).";
  if (spawnSync("bwrap", ["--version"]).error)
    return "Install bubblewrap, or add a Runner elsewhere (docs/runners.md).";
  if (isInContainer())
    return "Let this container make user namespaces, or add a Runner outside it (docs/deploying.md).";
  if (existsSync(APPARMOR_SWITCH) && readFileSync(APPARMOR_SWITCH, "utf8").trim() === "1")
    return "AppArmor bars user namespaces. Allow them for /usr/bin/bwrap (docs/deploying.md).";
  return "Allow unprivileged user namespaces, in the kernel's settings and in the service's (docs/deploying.md).";
}
