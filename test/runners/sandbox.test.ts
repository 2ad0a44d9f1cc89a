import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Output, runCommand } from "../../apps/runner/command.ts";
import { listenRaw } from "../support/listen.ts";
import { createFolder } from "../support/product.ts";
import { createBench, privateRepository, TOKEN } from "./bench.ts";

const patchOf = ({ checkpoint }) => Buffer.from(checkpoint.patch, "base64").toString();

function stubEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

describe("from inside the sandbox", () => {
  test("memory, threads and a file's size have limits that cannot be raised", async () => {
    const { sh } = await createBench();
    expect(await sh("for each in d f u; do ulimit -H -$each; done")).toMatch(/^Exit code 0.\n(\n\d+){3}$/);
    expect(await sh("ulimit -f unlimited; truncate -s 5G /tmp/sparse; exit $?")).toContain("File size limit exceeded");
  });

  test("colour is not turned off, and is taken out of what is printed", async () => {
    const { sh } = await createBench();
    expect(await sh(String.raw`printenv NO_COLOR; printf '\e[1;31mred\e[0m'`)).toBe("Exit code 0.\n\nred");
  });

  test("programs under /tmp can be run but not moved, beside a /tmp of the Session's own", async () => {
    const top = mkdtempSync("/tmp/heddle-tools-");
    onTestFinished(() => rmSync(top, { recursive: true }));
    mkdirSync(join(top, "kit/bin"), { recursive: true });
    writeFileSync(join(top, "kit/bin/greet"), "#!/bin/sh\necho hello\n", { mode: 0o755 });
    writeFileSync(join(top, "beside"), "");
    const { sh } = await createBench({ tools: [join(top, "kit")] });
    expect(await sh(`greet > /tmp/said; cat /tmp/said; ls ${top}`)).toBe("Exit code 0.\n\nhello\nkit");
    expect(await sh(`mv ${top} /tmp/moved; touch ${top}/new`)).toMatch(/busy.*Read-only/s);
  });

  test("programs that reserve much address space still run", async () => {
    const { sh } = await createBench();
    const reserve = "Array.from({ length: 8 }, () => new WebAssembly.Memory({ initial: 1, maximum: 65536 })).length";
    expect(await sh(`node -p '${reserve}'`)).toBe("Exit code 0.\n\n8");
  });

  test.runIf(existsSync("/usr/bin/keytool"))("the machine's Java finds its settings", async () => {
    const { sh } = await createBench();
    expect(await sh("keytool -J-Xmx16g -showinfo -tls")).toMatch(/^Exit code 0.*TLSv1.3/s);
  });

  test.runIf(existsSync("/etc/php"))(
    "the machine's PHP finds its extensions, and none of its other settings",
    async () => {
      const { sh } = await createBench();
      expect(await sh("php -m | grep -x Phar && ! ls /etc/php/*/cli/php.ini")).toMatch(/^Exit code 0/);
    },
  );

  test("a command that waits for a slot can be stopped", async () => {
    const { bench, sh } = await createBench();
    await sh("true");
    const { checkout } = bench.workspaces.get({ id: "ses_1" });
    const sleep = ({ signal }) =>
      runCommand(bench, { text: "sleep 600", checkout, hosts: [], timeoutMs: 600_000, signal, output: new Output() });
    const [first, last] = [new AbortController(), new AbortController()];
    const running = Array.from({ length: 8 }, () => sleep(first));
    const waiting = sleep(last);
    last.abort();
    expect(await waiting).toEqual({ text: "It was stopped." });
    first.abort();
    await Promise.all(running);
  });

  test("a command that is stopped while its sandbox starts does not run on", async () => {
    const { sandbox } = (await createBench()).bench;
    let printed = "";
    const listen = (chunk) => void (printed += chunk);
    const stopAfter = (ms) =>
      sandbox.run({
        text: "sleep 20; echo ran on",
        mounts: [],
        signal: AbortSignal.timeout(ms),
        onOutput: listen,
        onComplaint() {},
      });
    for (let round = 0; round < 100; round++) {
      await Promise.all([0, 1, 2, 3].map((each) => stopAfter((round + each * 5) % 20)));
      expect(printed).toBe("");
    }
  });

  test("a command leads a session of its own, so it has no terminal and its signals stay inside", async () => {
    const { sh } = await createBench();
    expect(await sh("read -a stat < /proc/$$/stat; echo $((stat[5] == $$)) $((stat[6]))")).toBe("Exit code 0.\n\n1 0");
    expect(await sh("trap '' TERM; kill 0; sleep 0.1; echo still here")).toBe("Exit code 0.\n\nstill here");
  });

  test("no secret, data folder or other Session's checkout is in reach", async () => {
    stubEnv("OPENAI_API_KEY", "a-key-of-the-server");
    const tools = mkdtempSync("/var/tmp/heddle-test-");
    onTestFinished(() => rmSync(tools, { recursive: true }));
    writeFileSync(join(tools, ".env"), "a-key-of-the-server");
    writeFileSync(join(tools, "shown"), "a program");
    const { repository } = await privateRepository({ "a.txt": "one\n" });
    const { home, sh } = await createBench({ repository, tools: [tools], hidden: [join(tools, ".env")] });
    await sh("echo other-work | tee other.txt ~/other.txt /tmp/other.txt; git add . && git commit -m other-work", {
      id: "ses_2",
    });
    const other = join(home, "workspaces/ses_2/workspace/other.txt");
    expect(readFileSync(other, "utf8")).toBe("other-work\n");

    const seen = await sh(`env; cat /proc/*/environ /proc/*/cmdline ${tools}/{.env,shown} ${other}; git config -l
      git cat-file --batch-all-objects --batch; grep -rah '' /workspace /tmp ~ /objects; ls ${home}`);
    expect(seen).toContain("a program");
    for (const secret of ["a-key-of-the-server", TOKEN, btoa(`x-access-token:${TOKEN}`), "other-work"])
      expect(seen).not.toContain(secret);
    expect(seen).toContain(`cannot access '${home}'`);
    expect(await sh("ls -d /run /ledger /etc/shadow")).toMatch(/(?:No such file.*){3}/s);
    expect(await sh("touch /usr/a /objects/a /a")).toMatch(/(?:Read-only file system\n?.*){3}/s);
  });

  test("a listener on this machine's loopback is out of reach, even with a proxy", async () => {
    let connections = 0;
    const { port } = await listenRaw((socket) => socket.end(String(connections++)));
    const { sh } = await createBench();
    const knock = `cat < /dev/tcp/127.0.0.1/${port}`;
    expect(await sh(knock)).toContain("Connection refused");
    expect(await sh(knock, { terms: { hosts: ["*"] } })).toContain("Connection refused");
    expect(connections).toBe(0);
    expect(await sh("tail -n +3 /proc/net/dev | cut -d: -f1")).not.toMatch(/eth|en[ops]|wl/);
  });

  test("a checkout's hooks, settings, filters and links do nothing outside", async () => {
    const outside = createFolder();
    writeFileSync(join(outside, "secret"), "kept outside");
    const { repository } = await privateRepository({ "a.txt": "one\n" });
    const { act, sh } = await createBench({ repository });
    const trap = `touch ${outside}/sprung sprung`;
    await sh(`git config core.fsmonitor '${trap}'; git config filter.x.clean '${trap}'; git config diff.external '${trap}'
      mkdir .git/hooks; printf '#!/bin/sh\\n${trap}' > .git/hooks/post-index-change; chmod +x .git/hooks/*
      echo '* filter=x' > .gitattributes; ln -s ${outside} link`);

    const written = await act({ do: "write", path: "a.txt", content: "two\n" });
    expect(patchOf(written)).toContain("+two");
    expect(patchOf(written)).not.toMatch(/sprung|kept outside/);
    expect((await act({ do: "view", path: "link/secret" })).text).toContain("is outside the checkout");
    expect((await act({ do: "write", path: "link/sprung", content: "" })).text).toContain("is outside the checkout");
    expect(existsSync(join(outside, "sprung"))).toBe(false);
  });

  test("time and output are limited, and nothing outlives its command", async () => {
    const { sh } = await createBench();
    expect(await sh("echo begun; sleep 600", { terms: { timeoutMs: 1200 } })).toMatch(
      /^It was stopped at the limit of 0.02 minutes/,
    );
    const flood = await sh("echo first; yes");
    expect(flood).toMatch(/^It was stopped for printing over 100 MB.\n\nfirst\n/);
    expect(flood.length).toBeLessThan(1_200_000);
    expect(await sh("setsid sleep 600 & echo out; echo err >&2; (exit 3) | cat")).toBe("Exit code 3.\n\nout\nerr");
  });
});

test("with no sandbox, commands are refused unless both the policy and the Runner's owner opt out", async () => {
  const path = process.env.PATH;
  stubEnv("PATH", createFolder());
  const { bench, sh } = await createBench();
  stubEnv("PATH", path);
  const optOut = { terms: { requireSandbox: false } };
  expect(await sh("echo ran", optOut)).toMatch(/no sandbox: bubblewrap is not installed .*apt install/);
  bench.mayRunUnconfined = true;
  expect(await sh("echo ran")).toContain("Nothing was run");
  expect(await sh("echo ran > a; cat a", optOut)).toBe("Exit code 0.\n\nran");
});

test("an exposed folder is worked on in place, with its .git read-only", async () => {
  const folder = createFolder();
  mkdirSync(join(folder, ".git"));
  const { act, sh, bench, home } = await createBench({ folders: { notes: folder } });
  expect((await act({ do: "write", path: "a.md", content: "hi" }, { folder: "notes" })).checkpoint).toBeUndefined();
  expect(await sh("touch .git/hook", { folder: "notes" })).toContain("Read-only");

  const held = join(home, "workspaces/ses_1-notes");
  utimesSync(held, 0, 0);
  await bench.workspaces.tidy();
  expect(existsSync(held)).toBe(false);
  expect(readFileSync(join(folder, "a.md"), "utf8")).toBe("hi");
});
