import { writeFileSync } from "node:fs";
import { jsonSchemaOf, SCHEMA_NAMES } from "../core/config/json-schemas.ts";
import { packagePath } from "../core/package-path.ts";
import { reference } from "./reference/index.ts";

for (const name of SCHEMA_NAMES) {
  writeFileSync(packagePath(`schemas/${name}.schema.json`), JSON.stringify(jsonSchemaOf(name), null, 2));
}
writeFileSync(packagePath("docs/reference.md"), await reference());
