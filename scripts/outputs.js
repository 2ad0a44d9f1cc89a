import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const SOURCE_FOLDERS = ["apps/bot", "apps/demo", "apps/runner", "features", "workers", "core", "policies"];
const CONSOLE_FOLDERS = ["app", "features", "server", "ui"].map((name) => join("apps/web", name));

/** All that the server loads of Prisma's client. The rest, over nine tenths, is for other databases and platforms. */
const PRISMA_RUNTIME = [
  "LICENSE",
  "package.json",
  "runtime/client.js",
  "runtime/query_compiler_fast_bg.postgresql.mjs",
  "runtime/query_compiler_fast_bg.postgresql.wasm-base64.mjs",
].map((name) => join("node_modules/@prisma/client", name));

const NEXT_LICENCES = [
  "next/license.md",
  "react/LICENSE",
  "react-dom/LICENSE",
  "styled-jsx/license.md",
  "@opentelemetry/api/LICENSE",
  "@swc/helpers/LICENSE",
].map((name) => join("node_modules", name));

const inRoot = (...parts) => join(fileURLToPath(new URL("..", import.meta.url)), ...parts);

const filesIn = (folder, extension) =>
  (existsSync(inRoot(folder)) ? readdirSync(inRoot(folder), { recursive: true }) : [])
    .filter((name) => name.endsWith(extension))
    .map((name) => join(folder, name));

/** It does not block, or the lock would go stale during a long build. */
async function runTool(name, args, env) {
  const options = { cwd: inRoot(), env: { ...process.env, ...env }, stdio: ["ignore", 2, 2] };
  const [status] = await once(spawn(inRoot("node_modules/.bin", name), args, options), "exit");
  if (status !== 0) throw new Error(`${name} ${args.join(" ")} failed`);
}

/** Runs `make` unless `output` was made from these very inputs. Several processes may ask at once. */
async function ensureOutput(output, inputs, make) {
  const stampPath = inRoot(output, ".stamp");
  const versions = inputs.map((path) => [path, statSync(inRoot(path)).mtimeMs]);
  const stamp = createHash("sha256").update(JSON.stringify(versions)).digest("hex");
  const isFresh = () => existsSync(stampPath) && readFileSync(stampPath, "utf8") === stamp;
  if (isFresh()) return;

  const { lock } = await import("proper-lockfile");
  const release = await lock(inRoot(output), {
    realpath: false,
    lockfilePath: inRoot(`node_modules/.heddle-${basename(output)}.lock`),
    stale: 30_000,
    retries: { retries: 3000, factor: 1, minTimeout: 200 },
  });
  try {
    if (isFresh()) return;
    rmSync(stampPath, { force: true });
    await make();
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

/** The server alone. */
export async function ensureBuild() {
  await ensurePrismaClient();
  const sources = SOURCE_FOLDERS.flatMap((folder) => filesIn(folder, ".ts"));
  const others = ["tsconfig.json", "node_modules/typescript/package.json", ...PRISMA_RUNTIME];
  await ensureOutput("dist", [...sources, ...others], async () => {
    // Types are the business of `npm run check`.
    await runTool("tsc", ["--noCheck"]);
    for (const path of PRISMA_RUNTIME) cpSync(inRoot(path), inRoot("dist", path));
    // Emptying the folder first would pull modules from under a Heddle that is running.
    const compiled = new Set([...sources, ...PRISMA_RUNTIME].map((path) => join("dist", path.replace(/ts$/, "js"))));
    for (const path of filesIn("dist", ".js")) if (!compiled.has(path)) rmSync(inRoot(path));
  });
}

/** The console carries the files of Next that it loads, about a twentieth, so the product need not install Next. */
function keepNextRuntime() {
  const [traced, kept] = ["standalone", "."].map((folder) => inRoot("apps/web/.next", folder));
  cpSync(join(traced, "node_modules"), join(kept, "node_modules"), { recursive: true, dereference: true });
  for (const path of NEXT_LICENCES) cpSync(inRoot(path), join(kept, path));
  rmSync(traced, { recursive: true });
}

/** It imports only types from the server, so it is stale only when its own files or the libraries have changed. */
export function ensureConsole() {
  const sources = CONSOLE_FOLDERS.flatMap((folder) => filesIn(folder, ""));
  const others = [
    "apps/web/next.config.js",
    "apps/web/instrumentation-client.ts",
    "core/money.ts",
    "package-lock.json",
  ];
  return ensureOutput("apps/web/.next", [...sources, ...others], async () => {
    await runTool("next", ["build", "apps/web"], { NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: "production" });
    keepNextRuntime();
  });
}
