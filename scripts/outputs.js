import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const SOURCE_FOLDERS = ["apps", "workers", "core", "policies"];

const inRoot = (...parts) => join(fileURLToPath(new URL("..", import.meta.url)), ...parts);

const filesIn = (folder, extension) =>
  (existsSync(inRoot(folder)) ? readdirSync(inRoot(folder), { recursive: true }) : [])
    .filter((name) => name.endsWith(extension))
    .map((name) => join(folder, name));

function runTool(name, args, env) {
  const options = { cwd: inRoot(), env: { ...process.env, ...env }, stdio: ["ignore", 2, 2] };
  execFileSync(inRoot("node_modules/.bin", name), args, options);
}

/** Runs `make` unless `output` was made from these very inputs. Several processes may ask at once. */
async function ensureOutput(output, inputs, make) {
  const stampPath = inRoot(output, ".stamp");
  const versions = inputs.map((path) => [path, statSync(inRoot(path)).mtimeMs]);
  const stamp = createHash("sha256").update(JSON.stringify(versions)).digest("hex");
  const isFresh = () => existsSync(stampPath) && readFileSync(stampPath, "utf8") === stamp;
  if (isFresh()) return;

  const { lock } = await import("proper-lockfile");
  const release = await lock(inRoot("node_modules"), {
    lockfilePath: inRoot("node_modules/.heddle-build.lock"),
    stale: 30_000,
    retries: { retries: 600, factor: 1, minTimeout: 200 },
  });
  try {
    if (isFresh()) return;
    rmSync(stampPath, { force: true });
    make();
    writeFileSync(stampPath, stamp);
  } finally {
    await release();
  }
}

export function ensurePrismaClient() {
  const inputs = [...filesIn("prisma", ".prisma"), "node_modules/prisma/package.json"];
  // Generating never runs the native engine; naming any executable keeps Prisma from downloading it.
  const env = { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" };
  return ensureOutput("core/database/generated", inputs, () =>
    runTool("prisma", ["generate", "--schema", "prisma", "--no-hints"], env),
  );
}

export async function ensureBuild() {
  await ensurePrismaClient();
  const sources = SOURCE_FOLDERS.flatMap((folder) => filesIn(folder, ".ts"));
  await ensureOutput("dist", [...sources, "tsconfig.json", "node_modules/typescript/package.json"], () => {
    // Types are the business of `npm run check`.
    runTool("tsc", ["--noCheck"]);
    // Emptying the folder first would pull modules from under a Heddle that is running.
    const compiled = new Set(sources.map((path) => join("dist", path.replace(/ts$/, "js"))));
    for (const path of filesIn("dist", ".js")) if (!compiled.has(path)) rmSync(inRoot(path));
  });
}
