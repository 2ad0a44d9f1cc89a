import { execFile } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ensureBuild, ensureConsole } from "../scripts/outputs.js";
import { createFolder, startProduct } from "./support/product.ts";

const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd })).stdout;

const cookiesOf = ({ headers }) =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

async function signIn({ origin, hash }) {
  const asked = await fetch(`${origin}/api/auth/csrf`);
  const body = new URLSearchParams({ ...(await asked.json()), key: hash.slice(1), json: "true" });
  const headers = { origin, cookie: cookiesOf(asked) };
  return cookiesOf(await fetch(`${origin}/api/auth/callback/link`, { method: "POST", headers, body }));
}

test("the tarball starts elsewhere, with no script run and only the libraries that it names", {
  timeout: 600_000,
}, async () => {
  await Promise.all([ensureBuild(), ensureConsole()]);
  const cwd = createFolder();
  const [tarball] = JSON.parse(await run(".", "npm", "pack", "--json", "--ignore-scripts", "--pack-destination", cwd));
  const packed = tarball.files.map(({ path }) => path);
  const assets = ["core", "features", "workers", "policies", "apps/bot", "prisma/migrations"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => /\.(?:md|yml|sql)$/.test(path));
  expect(packed).toEqual(expect.arrayContaining([...assets, "app.yml", "plugin.d.ts", "LICENSE"]));
  expect(packed).toContain("apps/web/.next/node_modules/next/license.md");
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
  expect(["vitest", "next"].filter((name) => existsSync(join(cwd, "node_modules", name)))).toEqual([]);

  const heddle = join(installed, bin.heddle);
  chmodSync(heddle, 0o755);
  expect(await run(cwd, heddle, "--version")).toBe(`${tarball.version}\n`);
  const product = startProduct({}, { cwd, command: [heddle, "start"] });
  await product.ready();
  const link = new URL(product.output().match(/http\S+\/sign-in\S+/)[0]);
  const { origin } = link;
  const page = await (await fetch(origin)).text();
  expect(page).toContain("Sign in to Heddle");
  expect((await fetch(origin + page.match(/\/_next\/static\/[^"]+\.js/)[0])).status).toBe(200);
  // The console's copy of Next holds only the files that were traced, so each kind of answer is asked for.
  const headers = { cookie: await signIn(link) };
  for (const [path, status] of Object.entries({ "/sessions": 200, "/icon.svg": 200, "/nothing": 404 })) {
    expect((await fetch(origin + path, { headers, redirect: "manual" })).status, path).toBe(status);
  }
  process.kill(product.pid, "SIGTERM");
  expect(await product.exited).toBe(0);
});
