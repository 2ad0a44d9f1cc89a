import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { packagePath } from "../../core/package-path.ts";
import { ensureBuild } from "../../scripts/outputs.js";
import { underPolicy } from "../support/authority.ts";
import { eventually } from "../support/heddle.ts";
import { createFolder, startProduct } from "../support/product.ts";
import { needs } from "../support/programs.ts";
import { run, scriptCoder, write } from "../support/runner.ts";

beforeAll(ensureBuild);

const RUNNER = [process.execPath, packagePath("dist/apps/bot/main.js"), "runner"];

test("`heddle runner` is added, serves, loses nothing to a full disk, and is revoked", {
  timeout: 600_000,
}, async () => {
  needs("bubblewrap");
  const { env, url, issue, model } = await underPolicy();
  async function admin(...args) {
    const command = startProduct({ DATABASE_URL: env.DATABASE_URL }, { command: [...RUNNER, ...args] });
    await command.exited;
    return command.output();
  }
  const [token] = (await admin("add", "small", "--repo", "acme/*")).match(/hdl_\S+/);
  const disk = createFolder();
  const onSmallDisk = [
    "bwrap",
    "--dev-bind",
    "/",
    "/",
    "--size",
    String(2 ** 21),
    "--tmpfs",
    disk,
    "--die-with-parent",
  ];
  const command = [...onSmallDisk, ...RUNNER, "--url", url, "--home", join(disk, "home")];
  const daemon = startProduct({ HEDDLE_RUNNER_TOKEN: token }, { command });
  await eventually(daemon.output).toBe("Connected as the Runner small.\n");

  const coder = scriptCoder(model);
  coder.steps.push(
    write("a", "kept"),
    run("cat /dev/zero > /tmp/full"),
    write("a", "lost"),
    run("rm /tmp/full; cat a"),
  );
  await issue.comment("@heddle fix this");
  await eventually(() => issue.answers).toContain("Done.");
  expect(coder.told.slice(3)).toEqual([expect.stringContaining("The Runner's disk is full"), "Exit code 0.\n\nkept"]);

  expect(await admin("list")).toMatch(/small +online +acme\/\* .*works/);
  await admin("revoke", "small");
  expect(await daemon.exited).toBe(1);
  expect(daemon.output()).toContain("unknown or revoked");
});
