import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ensureBuild } from "../scripts/outputs.js";
import { createFolder, startProduct } from "./support/product.ts";

const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd })).stdout;

test("the tarball installs elsewhere with no scripts run, and starts", { timeout: 300_000 }, async () => {
  await ensureBuild();
  const cwd = createFolder();
  const [tarball] = JSON.parse(await run(".", "npm", "pack", "--json", "--ignore-scripts", "--pack-destination", cwd));
  const packed = tarball.files.map(({ path }) => path);
  const assets = ["core", "workers", "policies", "apps/bot", "prisma/migrations"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => /\.(?:md|yml|sql)$/.test(path));
  expect(packed).toEqual(expect.arrayContaining([...assets, "app.yml", "plugin.d.ts", "LICENSE"]));
  expect(packed.filter((path) => /^(?:test|scripts)\/|(?<!^plugin\.d)\.(?:ts|env|pem)$/.test(path))).toEqual([]);

  // With our lockfile npm finds each dependency in its cache, and drops those that the tarball does not ask for.
  const lock = JSON.parse(readFileSync("package-lock.json", "utf8"));
  writeFileSync(join(cwd, "package.json"), "{}");
  writeFileSync(join(cwd, "package-lock.json"), JSON.stringify({ ...lock, packages: { ...lock.packages, "": {} } }));
  await run(cwd, "npm", "install", "--offline", "--ignore-scripts", "--no-audit", `./${tarball.filename}`);
  expect(existsSync(join(cwd, "node_modules/vitest"))).toBe(false);

  const heddle = join(cwd, "node_modules/.bin/heddle");
  expect(await run(cwd, heddle, "--version")).toBe(`${tarball.version}\n`);
  const product = startProduct({}, { cwd, command: [heddle, "start"] });
  await product.ready();
  process.kill(product.pid, "SIGTERM");
  expect(await product.exited).toBe(0);
});
