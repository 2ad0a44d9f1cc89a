import { FEATURES } from "../../apps/bot/features.ts";
import { template } from "../../core/templates.ts";
import { ceilingSchema } from "../../policies/budgets.ts";
import { matchesName } from "../../policies/patterns.ts";
import { BUILT_IN_RULES } from "../../policies/reasons.ts";
import { repoFileSchema } from "../../policies/repo-file.ts";
import { parseRole, roleSchema } from "../../policies/role.ts";
import { conditionSchema } from "../../policies/rules.ts";
import { policySchema } from "../../policies/schema.ts";
import { workflowSchema } from "../../policies/workflow.ts";
import { rolesOf } from "../../workers/feature/feature.ts";
import { asWritten, code, fieldsOf, fieldTable, table } from "./fields.ts";
import { settingTables } from "./settings.ts";
import { surfaceTables } from "./surface.ts";

const page = template<string>("scripts/reference/page.md");

const firstSentence = (text: string) => text.split(/(?<=\.) /)[0] ?? "";

/** The text of docs/reference.md. */
export async function reference(): Promise<string> {
  const policy = asWritten(policySchema);
  const roles = [...rolesOf(FEATURES).values()].map((source) => parseRole(source));
  const tools = FEATURES.flatMap((feature) => feature.tools ?? []).map(
    ({ name, radius = "read", description, alwaysAsks, isGlobal }) => [
      code(name),
      alwaysAsks || isGlobal ? `${radius}, with an Approval each time` : radius,
      roles.flatMap((role) => (matchesName(role.tools, [name]) ? role.name : [])).join(", "),
      firstSentence(description),
    ],
  );
  const parts = {
    ...settingTables(),
    ...(await surfaceTables()),
    policy: fieldsOf(policy)
      .map(([name]) => `### ${code(name)}\n\n${fieldTable(policy, name)}`)
      .join("\n\n"),
    condition: fieldTable(asWritten(conditionSchema)),
    ceiling: fieldTable(asWritten(ceilingSchema)),
    repoFile: fieldTable(asWritten(repoFileSchema)),
    role: fieldTable(asWritten(roleSchema)),
    roles: table(
      ["Role", "Is for"],
      roles.map(({ name, description }) => [code(name), description]),
    ),
    workflow: fieldTable(asWritten(workflowSchema)),
    tools: table(["Tool", "Radius", "Built-in Roles", "What the model is told"], tools),
    routerTools: table(
      ["Tool", "What the model is told"],
      FEATURES.flatMap((feature) => feature.routerTools ?? []).map(({ name, description }) => [
        code(name),
        firstSentence(description),
      ]),
    ),
    rules: table(
      ["Rule", "Heddle's reason"],
      Object.entries(BUILT_IN_RULES).map(([name, reason]) => [code(name), reason]),
    ),
  };
  return `${page(parts)}\n`;
}
