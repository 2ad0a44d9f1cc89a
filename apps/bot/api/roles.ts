import { z } from "zod";
import type { RoleVersion } from "../../../core/database/generated/client.ts";
import { latestRoleVersions, resetRole, roleHistory, saveRole } from "../../../core/policy/roles.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { parseRole } from "../../../policies/role.ts";
import { base } from "./policy.ts";
import { route } from "./route.ts";

const roleSchema = z.object({
  name: z.string(),
  version: z.int(),
  description: z.string(),
  tier: z.string(),
  tools: z.array(z.string()),
  source: z.string().describe("Its SKILL.md."),
  author: z.string().describe("`heddle` for a version that came with Heddle."),
  removed: z.boolean(),
  createdAt: z.date(),
});

export const showRole = (row: RoleVersion) => roleSchema.parse({ ...parseRole(row.source), ...row });

const params = z.object({ name: z.string() });

export const roleRoutes = [
  route(
    "GET /roles",
    { scope: "read", summary: "List the Roles", isVerbatim: true, returns: z.object({ roles: z.array(roleSchema) }) },
    async ({ services }) => ({ roles: (await latestRoleVersions(services.store.db)).map(showRole) }),
  ),
  route(
    "GET /roles/:name",
    { scope: "read", summary: "Get a Role's latest version", params, isVerbatim: true, returns: roleSchema },
    async ({ services, params }) => showRole((await roleHistory(services.store.db, params.name))[0]),
  ),
  route(
    "GET /roles/:name/versions",
    {
      scope: "read",
      summary: "List a Role's versions, newest first",
      params,
      isVerbatim: true,
      returns: z.object({ versions: z.array(roleSchema) }),
    },
    async ({ services, params }) => ({ versions: (await roleHistory(services.store.db, params.name)).map(showRole) }),
  ),
  route(
    "PUT /roles/:name",
    {
      scope: "admin",
      summary: "Create a Role, or save a new version of it",
      params,
      body: z.strictObject({ source: z.string().describe("A SKILL.md."), base }),
      isVerbatim: true,
      returns: roleSchema,
    },
    async ({ services, caller, params, body }) => {
      const { name } = parseRole(body.source, { tools: services.toolNames });
      if (name !== params.name)
        throw new Refusal("invalid", `The SKILL.md names ${name}, and the path ${params.name}.`);
      return showRole(await saveRole(services, { ...body, author: caller.actor }));
    },
  ),
  route(
    "POST /roles/:name/reset",
    {
      scope: "admin",
      summary: "Take a built-in Role back to its shipped text, or withdraw any other",
      params,
      isVerbatim: true,
      returns: roleSchema,
    },
    async ({ services, caller, params }) => showRole(await resetRole(services, params.name, caller.actor)),
  ),
];
