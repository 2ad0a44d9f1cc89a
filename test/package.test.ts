import { execFile } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ensureBuild, ensureConsole } from "../scripts/outputs.js";
import { createFolder, startProduct } from "./support/product.ts";

const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd })).stdout;

test("the tarball starts elsewhere, with no script run and only the libraries that it names", {
  timeout: 300_000,
}, async () => {
  await Promise.all([ensureBuild(), ensureConsole()]);
  const cwd = createFolder();
  const [tarball] = JSON.parse(await run(".", "npm", "pack", "--json", "--ignore-scripts", "--pack-destination", cwd));
  const packed = tarball.files.map(({ path }) => path);
  const assets = ["core", "features", "workers", "policies", "apps/bot", "prisma/migrations"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => /\.(?:md|yml|sql)$/.test(path));
  expect(packed).toEqual(expect.arrayContaining([...assets, "app.yml", "plugin.d.ts", "LICENSE"]));
  expect(packed.filter((path) => /^(?:test|scripts)\/|(?<!^plugin\.d)\.(?:ts|env|pem)$/.test(path))).toEqual([]);

  // As npm lays it out, but with links to our copies of the libraries that it names: unpacking them takes most of a minute.
  const installed = join(cwd, "node_modules/heddle");
  mkdirSync(installed, { recursive: true });
  await run(cwd, "tar", "-xzf", tarball.filename, "-C", installed, "--strip-components=1");
  const { bin, dependencies, optionalDependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    mkdirSync(dirname(join(cwd, "node_modules", name)), { recursive: true });
    symlinkSync(resolve("node_modules", name), join(cwd, "node_modules", name));
  }
  expect(existsSync(join(cwd, "node_modules/vitest"))).toBe(false);

  const heddle = join(installed, bin.heddle);
  chmodSync(heddle, 0o755);
  expect(await run(cwd, heddle, "--version")).toBe(`${tarball.version}\n`);
  const product = startProduct({}, { cwd, command: [heddle, "start"] });
  await product.ready();
  const { origin } = new URL(product.output().match(/http\S+\/sign-in/)[0]);
  const page = await (await fetch(origin)).text();
  expect(page).toContain("Sign in to Heddle");
  expect((await fetch(origin + page.match(/\/_next\/static\/[^"]+\.js/)[0])).status).toBe(200);
  process.kill(product.pid, "SIGTERM");
  expect(await product.exited).toBe(0);
});
