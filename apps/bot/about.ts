import { readFileSync } from "node:fs";
import { packagePath } from "../../core/package-path.ts";

export const about = JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as {
  version: string;
  description: string;
};
