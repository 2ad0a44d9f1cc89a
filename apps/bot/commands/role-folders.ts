import { existsSync } from "node:fs";
import { mkdir, readdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { terminalActor } from "../../../core/people/actors.ts";
import { checkRole, latestRoleVersions, roleHistory, saveRole } from "../../../core/policy/roles.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { readText, withFile } from "../../../core/terminal/files.ts";
import { print, report } from "../../../core/terminal/output.ts";
import { tidy } from "../../../policies/document.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { parseRole } from "../../../policies/role.ts";
import { runOnServices, withStore } from "./database.ts";

const SKILL = "SKILL.md";

export async function exportRoles(folder: string, names: string[], { force }: { force?: boolean }): Promise<void> {
  const histories = await withStore(async ({ db }) => {
    const wanted = names.length > 0 ? names : (await latestRoleVersions(db)).map(({ name }) => name);
    return Promise.all(wanted.map((name) => roleHistory(db, name)));
  });
  for (const versions of force ? [] : histories) {
    const path = join(folder, versions[0].name, SKILL);
    const there = existsSync(path) ? tidy(await readText(path)) : undefined;
    if (there !== undefined && !versions.some(({ source }) => source === there))
      throw new Refusal("conflict", `${path} holds edits that were never imported. Import them, or add --force.`);
  }
  for (const [{ name, source }] of histories) {
    const path = join(folder, name, SKILL);
    await withFile(path, () => mkdir(join(folder, name), { recursive: true }).then(() => writeFile(path, source)));
    print(path);
  }
}

async function findSkills(path: string): Promise<string[]> {
  if (path === "-" || !(await stat(path)).isDirectory()) return [path];
  if (existsSync(join(path, SKILL))) return [join(path, SKILL)];
  const found = (await readdir(path)).map((name) => join(path, name, SKILL)).filter((file) => existsSync(file));
  if (found.length === 0)
    throw new Refusal("not_found", `${path}: there is no ${SKILL} in it, nor in any of its folders`);
  return found.sort();
}

/** Throws one `Refusal` that tells of every file at fault. */
async function readSkills(files: string[], tools: string[]) {
  const skills = new Map<string, { file: string; source: string }>();
  const faults: string[] = [];
  for (const file of files) {
    try {
      const source = await readText(file);
      const { name } = await withFile(file, () => parseRole(source, { tools }));
      if (skills.has(name)) faults.push(`${file}: ${skills.get(name)?.file} is named ${name} too`);
      skills.set(name, { file, source });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) throw new Refusal("invalid", [...faults, "No Role was saved."].join("\n"));
  return skills;
}

export async function importRoles(path: string, options: Json): Promise<void> {
  const files = await withFile(path, () => findSkills(path));
  const results = await runOnServices(async ({ services }) => {
    const saved: { name: string; version: number; changed: boolean }[] = [];
    const skills = await readSkills(files, services.toolNames);
    const alongside = [...skills.keys()];
    for (const { file, source } of skills.values()) await withFile(file, () => checkRole(services, source, alongside));
    for (const [name, { source }] of skills) {
      const before = services.live.roles.get(name)?.version;
      const { version } = await saveRole(services, { source, author: terminalActor(), alongside });
      saved.push({ name, version, changed: version !== before });
    }
    return saved;
  });
  const lines = results.map(
    ({ name, version, changed }) => `${name}: ${changed ? "saved as" : "unchanged at"} version ${version}`,
  );
  report(options, results, lines.join("\n"));
}
