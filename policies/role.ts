import { z } from "zod";
import { DocumentError, type Fault, nearest, parseDocumentAs, tidy } from "./document.ts";
import { isMcpTool } from "./mcp.ts";
import { matchesName } from "./patterns.ts";

const MAX_PROMPT_LENGTH = 50_000;
const MAX_UNMATCHED = 20;

/** The SKILL.md format writes a list as words with spaces between. */
const words = z.union([z.string().transform((list): string[] => list.match(/[^\s,]+/g) ?? []), z.array(z.string())]);

/** The SKILL.md format's own fields, with Heddle's under `metadata`, where it keeps room for them. */
export const roleSchema = z.strictObject({
  name: z
    .string()
    .regex(/^(?!router$)[a-z\d][a-z\d-]{0,63}$/, "use lower-case letters, digits and hyphens, and not the name router")
    .describe("Up to 64 lower-case letters, digits and hyphens. It cannot be `router`."),
  description: z
    .string()
    .trim()
    .min(1)
    .max(1024)
    .describe("What the Role is for. The Router picks a Role by this line."),
  "allowed-tools": words
    .default([])
    .describe("The tools that it may call, with spaces between. `*` stands for anything. Default: none."),
  license: z.string().optional().describe("A field of the SKILL.md format, which Heddle does not use."),
  compatibility: z.string().optional().describe("A field of the SKILL.md format, which Heddle does not use."),
  metadata: z
    .object({
      tier: z.enum(["fast", "strong"]).default("strong").describe("The model that it runs on."),
      "may-call": words
        .default([])
        .describe(
          "The Roles that it may start with `start_child`, with spaces between. Eight run at a time, two levels deep, with its rights and budget. Default: none.",
        ),
      "max-steps": z.coerce
        .number()
        .int()
        .min(1)
        .default(40)
        .describe("The most answers of the model for one request."),
      "max-tokens": z.coerce.number().int().min(1).default(1_500_000).describe("The most tokens for one request."),
      "max-minutes": z.coerce.number().positive().default(30).describe("The most minutes of work for one request."),
    })
    .prefault({})
    .describe("Heddle's own fields. Any others here are ignored."),
});

export type Limits = { steps: number; tokens: number; minutes: number };

export type RoleDefinition = {
  name: string;
  description: string;
  prompt: string;
  /** Names, in which `*` stands for anything. */
  tools: string[];
  tier: "fast" | "strong";
  /** The Roles that it may start as its children. */
  mayCall: string[];
  limits: Limits;
};

export type Role = RoleDefinition & { version: number };

/** Reads a SKILL.md, and throws a `DocumentError`. A stored one is read without `known`. */
export function parseRole(source: string, known?: { tools: string[]; roles?: string[] }): RoleDefinition {
  const [, head, body = ""] = /^(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n(.*))?$/s.exec(tidy(source)) ?? [];
  const prompt = body.trim();
  if (!head || !prompt || prompt.length > MAX_PROMPT_LENGTH) {
    const message = `a SKILL.md is UTF-8 text: front matter between two lines of ---, then a prompt of up to ${MAX_PROMPT_LENGTH} characters`;
    throw new DocumentError([{ line: 1, column: 1, message }]);
  }
  const check = (role: z.infer<typeof roleSchema>) => [
    ...(known ? unknownTools(["allowed-tools"], role["allowed-tools"], known.tools) : []),
    ...(known?.roles ? unknownChildren(role.metadata["may-call"], [...known.roles, role.name]) : []),
  ];
  const parsed = parseDocumentAs(roleSchema, head, check, !known);
  const { name, description, "allowed-tools": tools, metadata } = parsed;
  const limits = { steps: metadata["max-steps"], tokens: metadata["max-tokens"], minutes: metadata["max-minutes"] };
  return { name, description, prompt, tools, tier: metadata.tier, mayCall: metadata["may-call"], limits };
}

const noSuch = (what: string, path: Fault["path"], name: string, among: string[]): Fault => ({
  path,
  message: `there is no ${what} "${name}". Did you mean "${nearest(name, among)}"?`,
});

/** A fault for each name that stands for none of those that there are. */
export const unmatched = (what: string, path: Fault["path"], given: string[], among: string[]): Fault[] =>
  given
    .filter((name) => !matchesName([name], among))
    .slice(0, MAX_UNMATCHED)
    .map((name) => noSuch(what, path, name, among));

/** These are whole names, never patterns. */
const unknownChildren = (given: string[], roles: string[]): Fault[] =>
  given
    .filter((name) => !roles.includes(name))
    .slice(0, MAX_UNMATCHED)
    .map((name) => noSuch("Role", ["metadata", "may-call"], name, roles));

export function unknownTools(path: Fault["path"], given: string[], tools: string[]): Fault[] {
  const own = given.filter((name) => !isMcpTool(name));
  return unmatched("tool", path, own, tools);
}
