import { readFileSync } from "node:fs";
import { Refusal } from "../../policies/refusal.ts";
import { parsePolicy } from "../../policies/schema.ts";
import type { Db } from "../database/client.ts";
import type { PolicyVersion } from "../database/generated/client.ts";
import { hunksBetween } from "../diff.ts";
import { packagePath } from "../package-path.ts";
import type { Services } from "../services.ts";

export const PRESETS = ["just-me", "company", "public-project"] as const;

export const presetSource = (name: (typeof PRESETS)[number]): string =>
  readFileSync(packagePath(`policies/presets/${name}.yml`), "utf8");

/** Version 0 is the policy that Heddle ships with. With no version given, the one in force. */
export async function getPolicyVersion(db: Db, version?: number): Promise<PolicyVersion> {
  const stored = await db.policyVersion.findFirst({ where: { version }, orderBy: { version: "desc" } });
  if (stored) return stored;
  if (version) throw new Refusal("not_found", `The policy has no version ${version}.`);
  const source = readFileSync(packagePath("policies/default.yml"), "utf8");
  return { version: 0, source, author: "heddle", note: "The default", createdAt: new Date(0) };
}

export function listPolicyVersions(db: Db): Promise<Omit<PolicyVersion, "source">[]> {
  return db.policyVersion.findMany({ omit: { source: true }, orderBy: { version: "desc" } });
}

type Versioned = { version: number; source: string };

export function diffVersions(from: Versioned, to: Versioned): string {
  return `--- version ${from.version}\n+++ version ${to.version}\n${hunksBetween(from.source, to.source)}`;
}

export const checkPolicy = ({ live, toolNames }: Services, source: string) =>
  parsePolicy(source, { roles: [...live.roles.keys()], tools: toolNames });
