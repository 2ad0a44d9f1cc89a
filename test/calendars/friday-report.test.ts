import { readFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { saveRole } from "../../core/policy/roles.ts";
import { ADMIN_TOKEN, clientOf } from "../support/api.ts";
import { startEverywhere } from "../support/chats.ts";
import { delegating, eventually } from "../support/heddle.ts";
import { listen } from "../support/listen.ts";
import { tool } from "../support/model.ts";
import { asAdmin, event, inMinutes, startFeed } from "./feed.ts";

const example = (path) => readFileSync(`examples/friday-report/${path}`, "utf8");

const startTracker = () =>
  listen(async (request, response) => {
    const server = new McpServer({ name: "tracker", version: "1" });
    const content = [{ type: "text", text: "OPS-7 Blocked on the vendor" }];
    server.registerTool("list_tickets", { description: "Lists tickets." }, () => ({ content }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });

/** Its report holds only what its tools gave it. */
const reporter = delegating(({ called, messages, last }) => {
  const read = messages.flatMap(({ role, content }) => (role === "tool" ? content : [])).join("\n");
  const [shipped, stuck, next] = [/Retry uploads/, /OPS-7.*/, /Launch of 2\.0/].map((each) => each.exec(read));
  const text = `**Shipped** ${shipped}\n\n**Stuck** ${stuck}\n\n**Next week** ${next}`;
  const steps = [
    tool("search_issues", { repo: "acme/api", kind: "pull", state: "merged" }),
    tool("mcp_tracker_list_tickets"),
    tool("read_calendar", { when: "next week" }),
    tool("post_in_chat", { chat: "#team", text }),
  ];
  return steps[called.length] ?? `Told: ${last}`;
}, "reporter");

test("each Friday's report comes to a DM as a draft, and is posted to the team once it is approved", async () => {
  const [heddle, tracker, feed] = await Promise.all([
    startEverywhere(parse(example("policy.yml")), { HEDDLE_API_TOKEN: ADMIN_TOKEN }),
    startTracker(),
    startFeed(event("Launch of 2.0", inMinutes(7 * 1440))),
  ]);
  const { github, slack, model, db, services, settled } = heddle;
  await asAdmin(heddle).save({ name: "team", readers: "team", address: feed.address });
  await clientOf(heddle.url, ADMIN_TOKEN)("PUT /mcp/servers/tracker", { url: tracker.url });
  await saveRole(services, { source: example("reporter/SKILL.md"), author: "test" });
  await heddle.link("github:grace", "slack:u0grace");
  const pull = await github.repo({ visibility: "private" }).pull({ title: "Retry uploads", silent: true });
  await pull.close({ merged: true });
  const [team, dm] = [slack.channel({ name: "team" }), slack.dm("grace")];
  await team.say("Good morning");

  const [, asked] = /```text\s+(.*)/.exec(example("README.md"));
  const fridays = {
    kind: "task",
    text: asked,
    rule: "FREQ=WEEKLY;BYDAY=FR",
    time: "15:00",
    time_zone: "Europe/Berlin",
  };
  model.script = delegating(() => tool("create_schedule", fridays), "scheduler");
  await dm.say(asked, { by: "grace" });
  await eventually(() => dm.answers).toEqual([expect.stringContaining("every week on Friday at 3 PM")]);

  model.script = reporter;
  async function onFriday(decision) {
    await services.store.transaction(async (tx) => {
      const [{ id }] = await tx.db.schedule.updateManyAndReturn({ data: { nextAt: new Date() } });
      tx.wake("schedule", id);
    });
    await settled();
    expect(dm.answers.at(-1)).toMatch(/May I do this.*Post in #team.*Retry uploads.*OPS-7.*Launch of 2\.0/s);
    expect(team.answers).toEqual([]);
    await dm.press(decision, { by: "grace" });
    await settled();
  }
  await onFriday("Deny");
  await onFriday("Approve");
  expect(team.answers).toEqual([
    expect.stringMatching(/Shipped\W+Retry uploads.*OPS-7 Blocked on the vendor.*Launch of 2\.0.*Asked for by grace/is),
  ]);
  expect([await db.approval.count(), (await db.schedule.findFirst()).nextAt.getUTCDay()]).toEqual([2, 5]);
});

test("a DM reaches a closed chat only if its owner is in it", async () => {
  const { slack, model, settled } = await startEverywhere();
  const leads = slack.channel({ name: "leads", is_private: true, members: ["heddle", "ada"] });
  await leads.say("Hello");
  model.script = delegating(({ called, last }) =>
    called.length > 0 ? last : tool("post_in_chat", { chat: "leads", text: "Hi" }),
  );
  const [adas, graces] = [slack.dm("ada"), slack.dm("grace")];
  await Promise.all([adas.say("post it"), graces.say("post it", { by: "grace" })]);
  await settled();
  expect(graces.answers).toEqual([expect.stringContaining("No chat leads can be reached from here")]);
  await adas.press("Approve");
  await settled();
  expect(leads.answers).toEqual([expect.stringMatching(/^Hi/)]);
});
