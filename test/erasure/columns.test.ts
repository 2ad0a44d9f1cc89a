import { expect, test } from "vitest";
import { WORDED } from "../../features/erasure/columns.ts";
import { borrowDatabase } from "../support/borrowed-database.ts";
import { query } from "../support/servers.ts";

/** Ids, accounts, addresses and hashes, in whichever table. */
const NAMES = /^(?:id|.+Ids?|.+By|actor|author|requester|owner|hash|sha|url|sources|steerers|exposure|role|channel)$/;

/** Each other column that could hold text, by why it needs no erasing of its own. */
const EXCUSED = {
  "is made again from its source": "Passage.text Passage.words Passage.tags",
  "is erased by code of its own": "Workspace.patch",
  "goes when its work is done": "Erasure.texts Erasure.echoes Erasure.markers Erasure.askedIn Draft.text Draft.sent",
  "is a document that an admin saved or approved": `PolicyVersion.source PolicyVersion.note RoleVersion.source
    Workflow.source Run.source Run.checks Place.repoFile StoredSettings.sealed McpServer.sealed
    Calendar.sealed`,
  "is the calendar's own, and follows its feed": "Calendar.leftOut CalendarEntry.title CalendarEntry.details",
  "is the repository's own, as GitHub has it":
    "Finding.path Finding.site Head.unread Workspace.branch Workspace.baseBranch",
  "holds names, figures or hashes, and nothing that was said": `
    Alert.key ApiToken.name ApiToken.person ApiToken.scopes Approval.decider Approval.grant Approval.reason
    Approval.tool Attempt.key AuditEntry.key AuditEntry.previous AuditEntry.record AuditEntry.signature
    AuditKey.certificate AuditKey.key AuditKey.root AuditKey.signer Binding.login Bulletin.figures Bulletin.text
    Calendar.fault Calendar.name Calendar.readers Calendar.timeZone CalendarEntry.calendarName CalendarEntry.key
    Schedule.meetings ChannelState.key ChannelState.value Code.claimant Doubt.holder Effect.sent Effect.slot Embedding.model
    Event.actorName Event.command Event.facts Event.key Event.rule Event.subject Head.base Health.detail Health.name
    Health.parts Hold.tier Identity.login Job.runner Job.tree Lease.queue McpServer.name McpServer.tools Memory.links ModelCall.model
    ModelCall.reservation ModelCall.tier Place.address Place.name Plan.starter Review.base Review.covered
    RoleVersion.name Run.workflow Runner.boot Runner.connection Runner.fault Runner.folders Runner.labels
    Runner.name Runner.repos Schedule.creator Schedule.cron Schedule.rule Schedule.recipient Schedule.timeZone Session.kind Session.waitingFor Spend.budget
    Spend.period Stage.gate Stage.name StoredSettings.name Task.workflow Thread.address Thread.erasedTitle
    Thread.key TimeZone.zone UnsealedAudit.entry Workflow.name Workspace.base Workspace.folder Workspace.heard
    Workspace.picks Workspace.tip Workspace.pushed Workspace.runner Workspace.tree`,
};

test("every column that can hold text is erased, or is known to hold nobody's words", async () => {
  const { url } = await borrowDatabase();
  const rows = await query(
    url,
    `SELECT table_name AS table, column_name AS name FROM information_schema.columns
     WHERE table_schema = 'public' AND table_name !~ '^_' AND udt_name ~ '^_?(text|varchar|jsonb?|bytea)$'`,
  );
  const columns = rows.filter(({ name }) => !NAMES.test(name)).map(({ table, name }) => `${table}.${name}`);
  const erased = Object.entries(WORDED).flatMap(([table, [, ...names]]) => names.map((name) => `${table}.${name}`));
  const excused = Object.values(EXCUSED).flatMap((list) => list.trim().split(/\s+/));
  const advice = "Erase it in features/erasure and list it in WORDED, or say here why that is not needed";
  expect(
    columns
      .filter((column) => ![...erased, ...excused].includes(column))
      .sort()
      .join(" "),
    advice,
  ).toBe("");
  expect([...erased, ...excused].filter((column) => !columns.includes(column))).toEqual([]);
});
