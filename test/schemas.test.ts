import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { jsonSchemaOf, SCHEMA_NAMES } from "../core/config/json-schemas.ts";

test.each(SCHEMA_NAMES)("the published schema of the %s is current", (name) => {
  const published = JSON.parse(readFileSync(`schemas/${name}.schema.json`, "utf8"));
  expect(published, "Run `npm run schemas`").toEqual(jsonSchemaOf(name));
});
