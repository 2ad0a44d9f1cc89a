import { readdirSync, readFileSync } from "node:fs";
import { audit } from "../../core/audit/audit.ts";
import type { Db } from "../../core/database/client.ts";
import { packagePath } from "../../core/package-path.ts";
import type { Services } from "../../core/services.ts";
import { oneLine } from "../../core/text.ts";
import { nearest, tidy } from "../../policies/document.ts";
import { Refusal } from "../../policies/refusal.ts";
import { parseWorkflow, type Workflow } from "../../policies/workflow.ts";

/** `author` is null for one that came with Heddle. */
type StoredWorkflow = Workflow & { source: string; author: string | null };

const BUILT_IN = "features/workflows/built-in";

const builtIn = () =>
  readdirSync(packagePath(BUILT_IN)).map((file) => ({
    source: readFileSync(packagePath(BUILT_IN, file), "utf8"),
    author: null,
  }));

export async function listWorkflows(db: Db): Promise<StoredWorkflow[]> {
  const written = [...builtIn(), ...(await db.workflow.findMany())];
  const all = written.map(({ source, author }) => ({ ...parseWorkflow(source), source, author }));
  const byName = new Map(all.map((workflow) => [workflow.name, workflow]));
  return [...byName.values()].sort((one, other) => one.name.localeCompare(other.name));
}

export async function getWorkflow(db: Db, name: string): Promise<StoredWorkflow> {
  const all = await listWorkflows(db);
  const found = all.find((workflow) => workflow.name === name.toLowerCase());
  if (found) return found;
  const names = all.map((workflow) => workflow.name);
  const guess = nearest(name, names);
  throw new Refusal("not_found", `There is no workflow "${oneLine(name, 64)}". Did you mean "${guess}"?`);
}

/** Adds or replaces the workflow that the text names. A Run under way keeps the text that it began with. */
export async function saveWorkflow({ store, live }: Services, text: string, author: string): Promise<Workflow> {
  const workflow = parseWorkflow(text, [...live.roles.values()]);
  const { name } = workflow;
  const data = { source: tidy(text), author };
  await store.transaction(async ({ db }) => {
    await db.workflow.upsert({ where: { name }, create: { name, ...data }, update: data });
    await record(db, name, "saved", author, data.source);
  });
  return workflow;
}

/** A built-in one of that name comes back. */
export async function removeWorkflow({ store }: Services, given: string, actor: string): Promise<void> {
  const { name, author, source } = await getWorkflow(store.db, given);
  if (!author) throw new Refusal("conflict", `${name} came with Heddle, so it can be replaced but not removed.`);
  await store.transaction(async ({ db }) => {
    await db.workflow.deleteMany({ where: { name } });
    await record(db, name, "removed", actor, source);
  });
}

const record = (db: Db, subject: string, outcome: string, actor: string, content: string) =>
  audit(db, { kind: "setting", action: "workflow", subject, outcome, actor, content });
