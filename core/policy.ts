import { readdir, readFile } from "node:fs/promises";
import { parse } from "yaml";
import { parseRole, type Role } from "../policies/role.ts";
import { type Policy, policySchema } from "../policies/schema.ts";
import { packagePath } from "./package-path.ts";

export async function readDefaultPolicy(): Promise<Policy> {
  return policySchema.parse(parse(await readFile(packagePath("policies/default.yml"), "utf8")));
}

export async function readBuiltInRoles(): Promise<Map<string, Role>> {
  const files = await readdir(packagePath("policies/roles"));
  const sources = await Promise.all(files.map((file) => readFile(packagePath("policies/roles", file), "utf8")));
  return new Map(sources.map(parseRole).map((role) => [role.name, role]));
}
