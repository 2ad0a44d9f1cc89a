import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { Reply } from "./server.ts";

export type Permissions = Record<string, string>;

export const MANIFEST: Permissions = parse(
  readFileSync(new URL("../../../app.yml", import.meta.url), "utf8"),
).default_permissions;

/** From GitHub's "Permissions required for GitHub Apps", by what follows `/repos/OWNER/NAME`. The first match holds. */
const NEEDS: [RegExp, string][] = [
  [/^\/actions\//, "actions"],
  [/^\/check-(?:runs|suites)|\/check-(?:runs|suites)$/, "checks"],
  [/^\/commits\/.+\/status(?:es)?$/, "statuses"],
  [/^\/(?:activity|commits|compare|contents|git|releases)\b|^\/pulls\/\d+\/merge$/, "contents"],
  [/^\/(?:issues|labels|milestones)\b/, "issues"],
  [/^\/pulls\b/, "pull_requests"],
  [/^$|^\/rules\/|^\/collaborators\//, "metadata"],
];

export const allows = (held: Permissions, name: string, level: string) => [level, "write"].includes(held[name]);

export function permissionRefusal(held: Permissions, method: string, path: string): Reply | undefined {
  const name = NEEDS.find(([pattern]) => pattern.test(path))?.[1] ?? "unlisted";
  const level = method === "GET" ? "read" : "write";
  if (allows({ metadata: "read", ...held }, name, level)) return undefined;
  const headers = { "x-accepted-github-permissions": `${name}=${level}` };
  return { status: 403, headers, body: { message: "Resource not accessible by integration" } };
}
