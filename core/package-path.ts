import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(fileURLToPath(import.meta.resolve("heddle/package.json")));

/** A shipped file that is not compiled (a prompt, a migration), the same from source and from `dist/`. */
export const packagePath = (...parts: string[]): string => join(root, ...parts);
