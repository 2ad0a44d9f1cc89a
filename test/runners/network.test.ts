import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listen } from "../support/listen.ts";
import { createFolder } from "../support/product.ts";
import { createBench, privateRepository } from "./bench.ts";

const PUBLIC = "1.2.3.4";

/** Whatever is dialled, the only server that is ever reached is the test's own. */
async function fakeNetwork(addresses, body: string | Buffer = "a package") {
  const server = await listen((_, response) => response.end(body));
  const dialled = [];
  return {
    dialled,
    resolve: async (host) => addresses[host],
    dial(address, port) {
      dialled.push(`${address}:${port}`);
      return connect(server.port, "127.0.0.1");
    },
  };
}

test("the proxy lets through only listed hosts, and none at a private address", async () => {
  const hidden = [
    "127.0.0.1",
    "10.0.0.1",
    "192.168.1.1",
    "169.254.1.1",
    "100.64.0.1",
    "0.0.0.0",
    "::1",
    "::ffff:127.0.0.1",
    "fd00::1",
  ];
  const inner = Object.fromEntries(hidden.map((address, index) => [`${index}.inner.test`, [PUBLIC, address]]));
  const network = await fakeNetwork({ "packages.test": [PUBLIC], "other.test": [PUBLIC], ...inner });
  const { sh } = await createBench({ network });
  const curl = (args) =>
    sh(`curl -s ${args}`, { terms: { hosts: ["packages.test", "other.test:8080", "*.inner.test"] } });

  for (const args of ["http://packages.test/a", "-p http://packages.test:443/", "http://other.test:8080/"])
    expect(await curl(args)).toBe("Exit code 0.\n\na package");
  expect(await curl("https://other.test/")).toContain("refused: other.test:443 is not among the hosts");
  expect(await curl("http://packages.test:5432/")).toContain("refused: packages.test:5432 is not among the hosts");
  const refused = await curl(
    Object.keys(inner)
      .map((host) => `http://${host}/`)
      .join(" "),
  );
  for (const host of Object.keys(inner)) expect(refused).toContain(`refused: ${host} is at a private address`);
  expect(network.dialled).toEqual([`${PUBLIC}:80`, `${PUBLIC}:443`, `${PUBLIC}:8080`]);
});

test("a lockfile implies a setup step, which alone reaches the package hosts", async () => {
  const folder = createFolder();
  mkdirSync(join(folder, "package"));
  writeFileSync(join(folder, "package/package.json"), '{"name":"seven","version":"1.0.0"}');
  writeFileSync(join(folder, "package/index.js"), "module.exports = 7");
  const tarball = execFileSync("tar", ["-cz", "-C", folder, "package"]);
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const top = { dependencies: { seven: "1.0.0" } };
  const seven = { version: "1.0.0", resolved: "http://packages.test/seven.tgz", integrity };
  const { repository } = await privateRepository({
    ".npmrc": "registry=http://packages.test/\nupdate-notifier=false\n",
    "package.json": JSON.stringify(top),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: { "": top, "node_modules/seven": seven } }),
  });
  const { act, sh } = await createBench({
    repository,
    network: await fakeNetwork({ "packages.test": [PUBLIC] }, tarball),
  });
  const terms = { setupHosts: ["packages.test"] };

  const first = await act({ do: "run", command: `node -p 'require("seven")'` }, { terms });
  expect(first.text).toMatch(/setup step ran first, and passed: `npm ci.*\n\nExit code 0.\n\n7$/);
  expect(first.checkpoint.patch).toBe("");
  expect(await sh("echo ${http_proxy:-none}; test ! -e /proxy", { terms })).toBe("Exit code 0.\n\nnone");
  expect(await sh("echo mine", { terms: { ...terms, setup: "curl -fs http://other.test/" } })).toMatch(
    /and failed. Exit code 22.\nThe network refused: other.test:80.*mine$/s,
  );
});
