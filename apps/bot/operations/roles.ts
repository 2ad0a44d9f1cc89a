import { stringify } from "yaml";
import { z } from "zod";
import type { RoleVersion } from "../../../core/database/generated/client.ts";
import { editsSchema, mergeLines } from "../../../core/policy/merge.ts";
import { checkRole, latestRoleVersions, resetRole, roleHistory, saveRole } from "../../../core/policy/roles.ts";
import { diffVersions } from "../../../core/policy/versions.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { parseRole } from "../../../policies/role.ts";
import { byName, wholeNumber } from "../../../workers/feature/input.ts";
import { action, query, type StoreCall } from "../../../workers/feature/operation.ts";
import { problemsOf } from "./policy/editor.ts";
import { base } from "./policy/versions.ts";

const source = z.string();

const show = (row: RoleVersion) => ({ ...parseRole(row.source), ...row });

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

const named = { input: byName, returns: roleSchema, isVerbatim: true };

export const roles = {
  list: query({ needs: "admin" }, async ({ services: { store, toolNames } }) => {
    const [latest, shipped] = await Promise.all([
      latestRoleVersions(store.db),
      store.db.roleVersion.findMany({ where: { author: "heddle" }, distinct: "name", select: { name: true } }),
    ]);
    const roles = latest.map((row) => {
      const { source: _, prompt: __, ...role } = show(row);
      return { ...role, isBuiltIn: shipped.some(({ name }) => name === row.name) };
    });
    return { roles, tools: [...new Set(toolNames)].sort() };
  }),

  get: query(
    { isVerbatim: true, input: byName.extend({ version: wholeNumber.optional() }) },
    async ({ services }, { name, version }) => {
      const history = await roleHistory(services.store.db, name);
      const [latest] = history;
      const index = version === undefined ? 0 : history.findIndex((each) => each.version === version);
      const [chosen, earlier] = [history[index], history[index + 1]];
      if (!chosen) throw new Refusal("not_found", `${name} has no version ${version}.`);
      return {
        latest: show(latest),
        chosen,
        diff: earlier && earlier.source !== chosen.source ? diffVersions(earlier, chosen) : null,
        versions: history.map(({ version, author, removed, createdAt }) => ({ version, author, removed, createdAt })),
        isBuiltIn: history.some(({ author }) => author === "heddle"),
      };
    },
  ),

  draft: action({ isVerbatim: true, input: z.object({ source }) }, ({ services }, { source }) => ({
    source,
    problems: problemsOf(() => checkRole(services, source)),
  })),

  merge: action({ isVerbatim: true, input: editsSchema }, (_, edits) => ({ both: mergeLines(edits, parseRole) })),

  create: action(
    {
      input: z.object({
        name: z.string().trim().toLowerCase(),
        description: z.string().trim().min(1, "say what it is for"),
        prompt: z.string().trim().min(1, "tell it what its job is"),
        tools: z.array(z.string()).default([]),
        tier: z.enum(["fast", "strong"]).default("strong"),
      }),
    },
    async ({ services, caller }, { name, description, prompt, tools, tier }) => {
      const earlier = await services.store.db.roleVersion.findFirst({ where: { name }, orderBy: { version: "desc" } });
      if (earlier && !earlier.removed) throw new Refusal("conflict", `There is already a Role named ${name}.`);
      const head = stringify(
        { name, description, "allowed-tools": tools.join(" "), metadata: { tier } },
        { lineWidth: 0 },
      );
      const source = `---\n${head}---\n\n${prompt}\n`;
      const problems = problemsOf(() => checkRole(services, source));
      if (problems.length > 0) throw new Refusal("invalid", problems.map(({ message }) => message).join("\n"));
      await saveRole(services, { source, author: caller.actor, base: earlier?.version ?? 0 });
      return `The Router can now hand work to ${name}.`;
    },
  ),
  find: query(
    {
      api: { route: "GET /roles", scope: "read", summary: "List the Roles" },
      returns: z.object({ roles: z.array(roleSchema) }),
      isVerbatim: true,
    },
    async ({ services }: StoreCall) => ({ roles: (await latestRoleVersions(services.store.db)).map(show) }),
  ),
  read: query(
    { api: { route: "GET /roles/:name", scope: "read", summary: "Get a Role's latest version" }, ...named },
    async ({ services }, { name }) => show((await roleHistory(services.store.db, name))[0]),
  ),
  versions: query(
    {
      api: { route: "GET /roles/:name/versions", scope: "read", summary: "List a Role's versions, newest first" },
      ...named,
      returns: z.object({ versions: z.array(roleSchema) }),
    },
    async ({ services }: StoreCall, { name }) => ({ versions: (await roleHistory(services.store.db, name)).map(show) }),
  ),
  save: action(
    {
      api: { route: "PUT /roles/:name", scope: "admin", summary: "Create a Role, or save a new version of it" },
      ...named,
      input: byName.extend({ source: source.describe("A SKILL.md."), base }),
      says: ({ name, version }, { base }) =>
        version === base ? "Nothing changed." : `New Sessions use version ${version} of ${name}.`,
    },
    async ({ services, caller }, { name, ...edit }) => {
      const other = parseRole(edit.source, { tools: services.toolNames }).name;
      if (other !== name) throw new Refusal("invalid", `This is the Role ${name}. To have ${other}, make a new Role.`);
      return show(await saveRole(services, { ...edit, author: caller.actor }));
    },
  ),
  reset: action(
    {
      api: {
        route: "POST /roles/:name/reset",
        scope: "admin",
        summary: "Take a built-in Role back to its shipped text, or withdraw any other",
      },
      ...named,
      input: byName.extend({ base }),
      says: ({ name, removed, version }) =>
        removed ? `${name} is withdrawn.` : `${name} has its shipped text, as version ${version}.`,
    },
    async ({ services, caller }, { name, base }) => show(await resetRole(services, name, caller.actor, base)),
  ),
};
