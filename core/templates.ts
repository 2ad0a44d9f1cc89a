import { readFileSync } from "node:fs";
import { packagePath } from "./package-path.ts";

/** A shipped Markdown file with `{{name}}` gaps. Values go in as they are, and are never searched for gaps. */
export function template<Gap extends string = never>(path: string): (values: Record<Gap, string>) => string {
  const text = readFileSync(packagePath(path), "utf8").trim();
  return (values) => text.replace(/\{\{(\w+)\}\}/g, (_, gap: Gap) => values[gap]);
}
