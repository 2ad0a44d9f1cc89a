import { execFileSync } from "node:child_process";
import { devNull } from "node:os";

/** With none of the user's settings, so that a case is the same on every machine. */
export function git(cwd: string, ...args: string[]): string {
  const { PATH, HTTPS_PROXY } = process.env;
  const env = { PATH, HTTPS_PROXY, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const author = ["-c", "user.name=Author", "-c", "user.email=author@example.com"];
  return execFileSync("git", [...author, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" });
}
