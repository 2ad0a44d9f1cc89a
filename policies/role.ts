import { parse } from "yaml";
import { z } from "zod";

const frontMatter = z.strictObject({
  name: z.string(),
  description: z.string(),
  tier: z.enum(["fast", "strong"]),
  tools: z.array(z.string()),
  limits: z.strictObject({ steps: z.int().min(1), tokens: z.int().min(1), minutes: z.number().positive() }),
});

export type Role = z.infer<typeof frontMatter> & { prompt: string };

export type Limits = Role["limits"];

export function parseRole(source: string): Role {
  const [, head = "", prompt = ""] = /^---\n(.*?)\n---\n(.*)$/s.exec(source) ?? [];
  return { ...frontMatter.parse(parse(head)), prompt: prompt.trim() };
}
