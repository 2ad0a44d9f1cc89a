import { expect, test } from "vitest";
import { saveRole } from "../../core/policy/roles.ts";
import { acting, underPolicy } from "../support/authority.ts";
import { eventually } from "../support/heddle.ts";
import { tool } from "../support/model.ts";

const SECURITY = "---\nname: security\ndescription: Rules on security.\n---\nYou are the security specialist.";

async function withChain() {
  const heddle = await underPolicy();
  await saveRole(heddle.services, { source: SECURITY, author: "test" });
  await heddle.setPolicy({ approvals: { escalation: [{ role: "security" }, "requester", "admins"] } });
  return heddle;
}

test("a doubt goes to a specialist, the requester and then admins, and its ruling is kept", async () => {
  const { repo, issue, model, db, idle } = await withChain();
  const asking = (question) => (call) =>
    call.tools.includes("give_ruling") ? "It is a business matter." : acting(tool("escalate", { question }))(call);
  model.script = asking("May we drop Node 18?");
  await issue.comment("@heddle plan the upgrade", { by: "grace" });
  await eventually(() => issue.answers).toEqual([
    expect.stringMatching(/from whoever asked.*drop Node 18.*security Role says: It is a business matter/s),
  ]);
  const { id } = await db.doubt.findFirst();
  await issue.comment("@heddle pass it on", { by: "grace" });
  await eventually(() => issue.answers[1]).toContain("from an admin");
  await issue.comment(`@heddle answer ${id} Do as I like`, { by: "grace" });
  await issue.comment("@heddle ruling: Yes, from version 3.");
  await idle();
  const told = "Told: The ruling, by github:ada: Yes, from version 3.";
  expect(issue.answers.slice(2)).toEqual([expect.stringContaining("That question is not yours to answer."), told]);

  const later = await repo.issue();
  model.script = asking("may we drop node 18");
  await later.comment("@heddle plan it again");
  await eventually(() => later.answers).toEqual([told]);
  expect(model.calls.at(-1).text).toMatch(/Earlier rulings here\n.*Yes, from version 3/);
});

test("a specialist's ruling troubles nobody", async () => {
  const { issue, model } = await withChain();
  model.script = (call) =>
    call.tools.includes("give_ruling")
      ? tool("give_ruling", { ruling: "No." })
      : acting(tool("escalate", { question: "Use MD5?" }))(call);
  await issue.comment("@heddle hash it");
  await eventually(() => issue.answers).toEqual([expect.stringMatching(/^Told: The ruling, by ses_\w+: No\.$/)]);
});
