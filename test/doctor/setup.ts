import { join } from "node:path";
import { examine } from "../../apps/bot/doctor/examine.ts";
import { createFolder } from "../support/product.ts";

/** One line for each check: `status name: detail fix`. */
export async function doctor(section, env) {
  const lines = [];
  const home = join(createFolder(), "home");
  for await (const { checks } of examine([section], () => ({ HEDDLE_HOME: home, PORT: "0", ...env })))
    lines.push(...checks.map(({ status, name, detail, fix = "" }) => `${status} ${name}: ${detail} ${fix}`));
  return lines;
}
