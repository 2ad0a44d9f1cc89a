import { expect, test } from "vitest";
import { acting, underPolicy } from "../../support/authority.ts";
import { MANIFEST } from "../../support/github/permissions.ts";
import { eventually } from "../../support/heddle.ts";
import { tool } from "../../support/model.ts";
import { setUp } from "./setup.ts";

test("a missing permission is told with the link that grants it, and counts as soon as it is granted", async () => {
  const { github, forge, place, repo } = await setUp();
  await repo.ci("main");
  delete github.permissions.checks;
  const accept = `${github.url}/organizations/acme/settings/installations/${repo.installation}`;
  await expect(forge.checks(place, "main")).rejects.toMatchObject({
    kind: "permission",
    message: expect.stringContaining(
      `has not been granted checks (read). The App's owner can add that at ${github.url}/organizations/acme/settings/apps/heddle/permissions and then accept it at ${accept}`,
    ),
  });
  github.askedPermissions = MANIFEST;
  await expect(forge.checks(place, "main")).rejects.toThrow(`The installation's owner can accept that at ${accept}`);
  github.permissions.checks = "write";
  expect(await forge.checks(place, "main")).toMatchObject([{ name: "test" }]);
});

test("the link reaches the reply alive", async () => {
  const { github, issue, model } = await underPolicy();
  delete github.permissions.contents;
  model.script = acting(tool("list_files"));
  await issue.comment("@heddle what is in here?");
  await eventually(() => issue.answers).toEqual([
    expect.stringContaining(` ${github.url}/organizations/acme/settings/apps/heddle/permissions `),
  ]);
});
