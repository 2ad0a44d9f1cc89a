import { exec, execSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { packagePath } from "../../core/package-path.ts";
import { createFolder, NODE_OPTIONS } from "../support/product.ts";
import { needs } from "../support/programs.ts";
import { push, withCoder, write } from "../support/runner.ts";
import { sync } from "./history.ts";

const [PNPM, YARN, LATER_YARN] = ["pnpm/bin/pnpm.cjs", "yarn/bin/yarn.js", "@yarnpkg/cli-dist/bin/yarn.js"].map(
  (path) => packagePath(`node_modules/${path}`),
);

const node = (protocol) => ({
  manifest: "package.json",
  of: (name, needed = []) =>
    JSON.stringify({
      name,
      version: "1.0.0",
      dependencies: Object.fromEntries(needed.map((each) => [each, `${protocol}:libs/${each}`])),
    }),
});

/** A project in each folder. Its dependencies are folders of its own, so that no network is needed. */
const PROJECTS = {
  pnpm: { ...node("file"), lockfile: "pnpm-lock.yaml", make: "pnpm install --lockfile-only" },
  yarn: { ...node("file"), lockfile: "yarn.lock", make: "yarn install --offline" },
  "later yarn": {
    ...node("portal"),
    lockfile: "yarn.lock",
    make: "yarn install --mode=update-lockfile",
    files: { ".yarnrc.yml": `yarnPath: ${LATER_YARN}\nenableTelemetry: false\n` },
  },
  cargo: {
    manifest: "Cargo.toml",
    of: (name, needed = []) =>
      `[package]\nname = "${name}"\nversion = "1.0.0"\n[lib]\npath = "lib.rs"\n[dependencies]\n${needed.map((each) => `${each}.path = "libs/${each}"\n`).join("")}`,
    lockfile: "Cargo.lock",
    make: "cargo generate-lockfile --offline",
  },
};

/** The folders to give a Runner, and a `PATH` with the same programs. */
function findTools() {
  const links = createFolder();
  symlinkSync(PNPM, join(links, "pnpm"));
  symlinkSync(YARN, join(links, "yarn"));
  const rust = execSync("rustc --print sysroot", { encoding: "utf8" }).trim();
  const packages = [PNPM, YARN, LATER_YARN].map((path) => dirname(dirname(path)));
  return { tools: [links, rust, ...packages], PATH: `${links}:${rust}/bin:${process.env.PATH}` };
}

/** The files of a project that depends on `former`, with the lockfile that its own program makes. */
async function begin({ manifest, of, lockfile, make, files: own }, PATH) {
  const [cwd, HOME] = [createFolder(), createFolder()];
  const files = { ...own, [manifest]: of("app", ["former"]), [`libs/former/${manifest}`]: of("former") };
  mkdirSync(join(cwd, "libs/former"), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text);
  await promisify(exec)(make, { cwd, env: { PATH, HOME, NODE_OPTIONS, CI: "1" } });
  return { ...files, [lockfile]: readFileSync(join(cwd, lockfile), "utf8") };
}

test("pnpm, both Yarns and Cargo each make their lockfile again, with what both sides added", async () => {
  needs("cargo");
  const { tools, PATH } = findTools();
  const projects = Object.entries(PROJECTS);
  const begun = await Promise.all(projects.map(([, project]) => begin(project, PATH)));
  const dependingOn = (name) =>
    Object.fromEntries(
      projects.flatMap(([folder], index) =>
        Object.entries(begun[index]).map(([path, text]) =>
          [`${folder}/${path}`, text].map((each) => each.replaceAll("former", name)),
        ),
      ),
    );
  const files = { ...dependingOn("former"), ".gitignore": "node_modules\n.yarn\n" };
  const { repo, ask } = await withCoder({ runners: { setup_hosts: [] } }, { files }, {}, { tools });
  const pull = await repo.pull({ changes: dependingOn("mine") });
  await repo.push(dependingOn("theirs"));

  const settle = projects.map(([folder, { manifest, of }]) =>
    write(`${folder}/${manifest}`, of("app", ["mine", "theirs"])),
  );
  const [, told] = await ask(pull, [sync({ merge: "main" }), [...settle, push("Merge main")]]);
  expect(told).toContain("Pushed");
  for (const [folder, { lockfile }] of projects) {
    expect(told).toContain(`${folder}/${lockfile} has been made again`);
    const made = repo.git.run("show", `topic-2:${folder}/${lockfile}`);
    expect(new Set(made.match(/former|mine|theirs|<{7}/g)), made).toEqual(new Set(["mine", "theirs"]));
  }
  const changed = repo.git.run("diff", "--name-only", "main", "topic-2").trim().split("\n");
  expect(changed.filter((path) => !/lock|package.json|Cargo.toml/.test(path))).toEqual([]);
});
