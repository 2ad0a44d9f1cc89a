import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkLimits } from "../../apps/bot/doctor/limits.ts";
import { familyOf } from "../../apps/runner/limits/processes.ts";
import { guardMachine } from "../../apps/runner/limits/watch.ts";
import { parsePolicy } from "../../policies/schema.ts";
import { createFolder } from "../support/product.ts";
import { run, withCoder } from "../support/runner.ts";
import { createBench } from "./bench.ts";

// Each command here is bounded by itself, so a limit that fails to hold harms no machine.

const small = { terms: { memoryMb: 100, diskMb: 20, processes: 40 } };
const hold = (mb) => `perl -e 'vec($a, ${mb} * 2**20, 8) = 1; sleep 20'`;
const fill = (path, mb) => `head -c ${mb}M /dev/zero > ${path}`;

const MEMORY = /^It passed the limit of 100 MB of memory.*`runners.memory_mb`/;
const DISK = /^It passed the limit of 20 MB of disk.*`runners.disk_mb`/;

test.each([
  ["processes that are each small", `for i in 1 2 3 4 5; do ${hold(30)} & done; wait`, MEMORY],
  ["processes that leave their session", `for i in 1 2 3 4 5; do (setsid ${hold(30)} &); done; sleep 20`, MEMORY],
  ["a process and /dev/shm", `${fill("/dev/shm/a", 70)}; ${hold(50)}`, MEMORY],
  ["many processes", "for i in $(seq 60); do sleep 20 & done; wait", /limit of 40 processes.*`runners.processes`/],
  ["files in three folders", `for at in . ~ /tmp; do ${fill("$at/a.pyc", 8)}; done; sleep 20`, DISK],
  ["files that are written at once", fill("/tmp/a", 30), DISK],
  [
    "a folder that is shut",
    `mkdir /tmp/a; exec 3> /tmp/a/b; chmod 0 /tmp/a; head -c 30M /dev/zero >&3; sleep 20`,
    DISK,
  ],
  ["a file that has no name", `exec 3> /tmp/a; rm /tmp/a; head -c 30M /dev/zero >&3; sleep 20`, DISK],
])("the limit holds for %s, and the error names its setting", async (_, command, error) => {
  const { sh } = await createBench();
  expect(await sh(command, small)).toMatch(error);
  expect(await sh("echo Still here.", small)).toBe("Exit code 0.\n\nStill here.");
});

test("memory that processes share counts once", async () => {
  const { sh } = await createBench();
  const forking = "perl -e 'vec($a, 40 * 2**20, 8) = 1; fork for 1..3; sleep 1'";
  expect(await sh(forking, small)).toBe("Exit code 0.");
});

test("no tmpfs takes more than the limit", async () => {
  const { sh } = await createBench({ hidden: ["/usr/share/doc"] });
  expect(await sh(fill("/dev/shm/a", 120), small)).toContain("`runners.memory_mb`");
  const refusals = await sh("for at in / /dev /usr/share/doc; do touch $at/a; done", small);
  expect(refusals.match(/Read-only/g)).toHaveLength(3);
});

test("disk adds up over commands, and one that is over the limit can only make room", async () => {
  const { sh } = await createBench();
  expect(await sh(fill("/tmp/a", 15), small)).toBe("Exit code 0.");
  expect(await sh(fill("b.pyc", 8), small)).toMatch(DISK);
  expect(await sh(fill("c.pyc", 5), small)).toMatch(DISK);
  expect(await sh("sleep 0.3; rm b.pyc c.pyc", small)).toBe("Exit code 0.");
  expect(await sh(fill("/tmp/b", 2), small)).toBe("Exit code 0.");
});

test("a command that passes the disk limit gives the room back, and no work is lost", async () => {
  const { sh } = await createBench();
  await sh("echo a > ~/earlier", small);
  const hidden = `mkdir ~/shut; ${fill("~/shut/a", 1)}; touch -d 2001-01-01 ~/shut/a; chmod 0 ~/shut`;
  const stopped = await sh(`echo a > work.ts; ${hidden}; ${fill("/tmp/a", 5)}; ${fill("large", 30)}`, small);
  expect(stopped).toMatch(DISK);
  expect(stopped).toContain("have been deleted");
  expect(await sh("find . ~ /tmp -name .git -prune -o -type f -print", small)).toBe(
    "Exit code 0.\n\n./work.ts\n/user/earlier",
  );
});

test("the setup step has the same limits, and a checkpoint that is too large leaves no copy", async () => {
  const { sh, act, home } = await createBench();
  const setup = fill("/tmp/a", 30);
  expect(await sh("true", { terms: { ...small.terms, setup } })).toContain("and failed. It passed the limit of 20 MB");

  const { checkpoint } = await act({ do: "run", command: "head -c 11M /dev/urandom > big" });
  expect(checkpoint.unsaved).toContain("over 10 MB");
  const objects = join(home, "workspaces/ses_1/ledger/objects");
  expect(
    readdirSync(objects, { recursive: true }).filter((name) => statSync(join(objects, name)).size > 2 ** 20),
  ).toEqual([]);
  expect((await act({ do: "run", command: "mv big /tmp; echo a > a" })).checkpoint.patch).not.toBe("");
});

test("what a person's own folder held before does not count, and nothing there is deleted", async () => {
  const notes = createFolder();
  writeFileSync(join(notes, "old"), Buffer.alloc(25 * 2 ** 20, 1));
  const { sh } = await createBench({ folders: { notes } });
  expect(await sh(fill("a", 10), { ...small, folder: "notes" })).toBe("Exit code 0.");
  expect(await sh(fill("b", 15), { ...small, folder: "notes" })).toMatch(DISK);
  expect(readdirSync(notes)).toEqual(["a", "b", "old"]);
});

test("a script that takes from the machine's reserve is stopped, and one that makes room is not", async () => {
  const { bench } = await createBench();
  // A disk of 16 MB, in a sandbox that lives while the test does.
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  const quiet = { mounts: [], signal: stopping.signal, onOutput() {}, onComplaint() {} };
  const pid = await new Promise((started) => {
    const found = (leader) => familyOf(leader).find(({ pid }) => existsSync(`/proc/${pid}/root/dev/shm/ready`));
    const guard = { checks: [(leader) => found(leader) && started(found(leader).pid)] };
    void bench.sandbox.run({ ...quiet, text: "touch /dev/shm/ready; sleep 60", sharedMb: 16, guard });
  });
  const from = `/proc/${pid}/root/dev/shm`;
  const guarded = () => guardMachine([{ from, writable: true }], { memoryMb: 0, diskMb: 8, files: 0 });
  const sleep = (seconds) => bench.sandbox.run({ ...quiet, text: `sleep ${seconds}`, guard: guarded() });

  const filling = sleep(20);
  writeFileSync(join(from, "a"), Buffer.alloc(12 * 2 ** 20));
  await expect(filling).rejects.toThrow("The Runner's disk is nearly full");
  expect(await sleep(0.3)).toBe(0);
});

test("the policy's limits reach the Runner, and doctor says how each is held", async () => {
  const runners = { processes: 64, places: [{ place: "github:acme/*", disk_mb: 20 }] };
  const { issue, ask } = await withCoder({ runners });
  expect((await ask(issue, [run(fill("/tmp/a", 30))]))[0]).toContain("limit of 20 MB of disk");

  const policy = parsePolicy("rules: []\nrunners: { memory_mb: 2048 }").runners;
  expect(checkLimits(policy, true).map(({ detail }) => detail)).toEqual([
    expect.stringMatching(/2,048 MB of memory \(runners.memory_mb\)\. (?:The kernel enforces|Heddle watches)/),
    expect.stringContaining("4,096 processes"),
    expect.stringMatching(/51,200 MB \(runners.disk_mb\)\. Heddle watches/),
  ]);
});

test.each([
  ["memory_mb: 2GB", "no unit"],
  ["memory_mb: 0", "at least 32"],
  ["processes: 5000000", "at most 4194304"],
])("a limit of `%s` is refused with its cause", (line, cause) => {
  expect(() => parsePolicy(`rules: []\nrunners:\n  ${line}`)).toThrow(cause);
});
