import { z } from "zod";
import { hunksBetween } from "../../core/diff.ts";
import { addVersion, checkRole, latestRoleVersions } from "../../core/policy/roles.ts";
import type { Services } from "../../core/services.ts";
import { tidy } from "../../policies/document.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { tool } from "../../workers/feature/session-tool.ts";

const sourceOf = async ({ store }: Services, name: string) =>
  (await latestRoleVersions(store.db)).find((role) => role.name === name)?.source;

const nameIn = (services: Services, source: string) => checkRole(services, source).name;

/** The Approval is of this diff, so it lapses if the Role changes meanwhile. */
async function diffOf(services: Services, source: string): Promise<string> {
  const name = nameIn(services, source);
  const [before, after] = [await sourceOf(services, name), tidy(source)];
  if (before?.trim() === after.trim()) throw new ToolError(`That changes nothing in ${name}.`);
  const patch = hunksBetween(before ? `${before.trim()}\n` : "", `${after.trim()}\n`);
  const heading = `${before ? "Edit the" : "Add a"} Role ${name}. Its words can then appear anywhere, public repositories included.`;
  return `${heading}\n${patch.trimEnd()}`;
}

export const roleTools = [
  tool({
    name: "read_role",
    isRare: true,
    needsAsker: true,
    description: "Gives a Role's SKILL.md: what Sessions of that kind are told, everywhere.",
    args: z.object({ name: z.string() }),
    async run({ name }, { services }) {
      const source = await sourceOf(services, name);
      if (!source)
        throw new ToolError(`There is no Role "${name}". There are: ${[...services.live.roles.keys()].join(", ")}.`);
      return source;
    },
  }),

  tool({
    name: "propose_role",
    isRare: true,
    radius: "write",
    needsAsker: true,
    isGlobal: true,
    description:
      "Proposes an edit to a Role, or a new Role, for an admin's Approval. It is for what should hold in every repository and chat; use `remember` for this one alone.",
    args: z.object({ source: z.string().describe("The whole SKILL.md, as `read_role` gives it, with your change.") }),
    show: ({ source }, _, { services }) => diffOf(services, source),
    run({ source }, { services, session }) {
      const name = nameIn(services, source);
      const version = { source: tidy(source), author: session.requester ?? session.id };
      return {
        text: `Approved and saved. New ${name} Sessions use it.`,
        commit: ({ db }) => addVersion(db, name, () => version),
      };
    },
  }),
];
