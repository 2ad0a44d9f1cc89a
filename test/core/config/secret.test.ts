import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ensureSecret, readSecret } from "../../../core/config/secret.ts";
import { createFolder } from "../../support/product.ts";

test("the secret is made once, for its owner's eyes, and gives each purpose its own key", () => {
  const home = join(createFolder(), "home");
  expect(() => readSecret({ home })).toThrow("HEDDLE_SECRET_KEY");
  const key = ensureSecret({ home })("one");
  expect(readdirSync(home)).toEqual(["secret.key"]);
  expect(statSync(join(home, "secret.key")).mode & 0o777).toBe(0o600);
  expect(ensureSecret({ home })("one")).toEqual(key);
  expect(readSecret({ home })("other")).not.toEqual(key);
});

test("the file's text serves as HEDDLE_SECRET_KEY, which makes no file; a damaged file is refused", () => {
  const [home, other, secretKey] = [createFolder(), createFolder(), "s".repeat(32)];
  writeFileSync(join(home, "secret.key"), `${secretKey}\r\n`);
  expect(ensureSecret({ home: other, secretKey })("one")).toEqual(ensureSecret({ home })("one"));
  expect(readdirSync(other)).toEqual([]);
  writeFileSync(join(home, "secret.key"), "");
  expect(() => ensureSecret({ home })).toThrow("is damaged");
});
