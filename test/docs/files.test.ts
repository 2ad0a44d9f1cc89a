import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { prepare } from "../../bench/review/case.ts";
import { readMcpConfig } from "../../features/mcp/config.ts";
import { parseRepoFile, REPO_FILE } from "../../policies/repo-file.ts";
import { parseRole } from "../../policies/role.ts";
import { parsePolicy } from "../../policies/schema.ts";
import { parseWorkflow } from "../../policies/workflow.ts";
import { BUILT_IN_ROLES, TOOL_NAMES as tools } from "../support/features.ts";
import { createFolder } from "../support/product.ts";
import { blocks, faultsIn } from "./pages.ts";

/** The first keys of examples that are for Alertmanager and Prometheus. */
const FOREIGN = ["receivers", "scrape_configs"];

const roleExamples = blocks("markdown").filter(({ value }) => value.startsWith("---"));
const roles = () =>
  [...BUILT_IN_ROLES.values(), ...roleExamples.map(({ value }) => value)].map((source) => parseRole(source));

function checkCase(source) {
  const folder = createFolder();
  writeFileSync(join(folder, "case.yml"), source);
  prepare(join(folder, "case.yml"), folder);
}

/** An example that shows itself to be nothing else is a policy, or a part of one. */
function checkYaml({ value }) {
  const data = parse(value) ?? {};
  if (FOREIGN.some((key) => key in data)) return;
  if (value.startsWith(`# ${REPO_FILE}`)) return parseRepoFile(value, tools);
  if ("stages" in data) return parseWorkflow(value, roles());
  if ("defects" in data) return checkCase(value);
  return parsePolicy("rules" in data ? value : `${value}\nrules: []`, {
    tools,
    roles: roles().map(({ name }) => name),
  });
}

test("every Role example is valid", async () => {
  expect(await faultsIn(roleExamples, ({ value }) => parseRole(value, { tools }))).toEqual([]);
});

test("every YAML example is valid under its schema", async () => {
  expect(await faultsIn(blocks("yaml", "yml"), checkYaml)).toEqual([]);
  expect(() => checkYaml({ value: "grants: [{ tools: open_isue, do: deny }]" })).toThrow("open_issue");
});

test("every JSON example parses, and a list of MCP servers is one that Heddle takes", async () => {
  const path = join(createFolder(), "mcp.json");
  function check({ value }) {
    if (!JSON.parse(value).mcpServers) return;
    writeFileSync(path, value);
    const named = [...value.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, "set"]);
    readMcpConfig({ HEDDLE_MCP_CONFIG: path, ...Object.fromEntries(named) });
  }
  expect(await faultsIn(blocks("json"), check)).toEqual([]);
});

test("every TypeScript example type-checks against the published types", () => {
  const folder = createFolder();
  const examples = blocks("ts");
  for (const { at, value } of examples) writeFileSync(join(folder, `${at.replace(/\W/g, "-")}.mts`), value);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    types: ["node"],
    typeRoots: [resolve("node_modules/@types")],
    paths: { "heddle/plugin": [resolve("plugin.d.ts")] },
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  // With no example, the compiler fails for want of a file.
  const { status, stdout } = spawnSync("node_modules/.bin/tsc", ["-p", folder], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
