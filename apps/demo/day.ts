import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import { apiPlaceId } from "../../core/people/actors.ts";
import { counted } from "../../core/text.ts";
import type { Thread } from "../bot/commands/chat/client.ts";
import * as onGitHub from "./github/github.ts";
import { REPOSITORY } from "./github/project.ts";
import type { Heddle } from "./heddle.ts";
import { LINES } from "./model/script.ts";
import {
  ADA,
  CHANNEL,
  GRACE,
  isStatus,
  type Message,
  NAMES,
  type Slack,
  VISITOR,
  wordsOf,
  YOUR_DM,
} from "./slack/slack.ts";

export type Stage = { url: string; heddle: Heddle; github: onGitHub.GitHub; slack: Slack };

/** What came of a scene. `lines` are Markdown, `page` is in the console, and `posted` is where the team would see it. */
export type Told = { title: string; lines: string[]; page: string; posted?: string; sequel?: () => Promise<Told> };

/** A scene plays the people's part, and tells only what Heddle then really did: a real model may do anything. */
export type Scene = (stage: Stage) => Promise<Told>;

const TYPING_MS = 2000;

const POLICY = {
  rules: [
    { name: "automatic-review", when: { event: "revision" }, do: "start", role: "reviewer" },
    { name: "requests", do: "requests" },
  ],
  chats: [{ place: [`slack:#${CHANNEL.name}`, `slack:${YOUR_DM}`, apiPlaceId(VISITOR)], repositories: REPOSITORY }],
  grants: [
    { tools: "close_issue", do: "approve", approvers: "admins" },
    { tools: "submit_review", do: "allow", for: "trusted" },
  ],
  budgets: { total: { day: { tokens: 2_000_000 } } },
};

export const setPolicy = ({ heddle }: Stage) =>
  heddle.api("/policy", { method: "PUT", body: JSON.stringify({ source: stringify(POLICY), note: "For the demo" }) });

export const review: Scene = async ({ heddle, github }) => {
  const pull = github.open(onGitHub.GRACE, "Retry failed payments", "The gateway drops a few charges a day.", "pull");
  await github.webhook("pull_request", onGitHub.GRACE, { action: "opened", pull_request: pull });
  const thread = await settled(heddle, pull.html_url);
  const session = await sessionIn(heddle, thread);
  const findings = github.postsOn(pull, "line").map(({ path, line, body }) => {
    return `${/^\*\*.*/m.exec(body)?.[0] ?? body} at \`${path}:${line}\``;
  });
  return {
    title: "A pull request to review",
    lines: [
      `${NAMES[GRACE]} opened #${pull.number}, “${pull.title}”.`,
      ...(findings.length > 0 ? findings : [session?.result ?? "No review."]).map((text) => `Heddle: ${text}`),
    ],
    page: pageOf(thread, session),
    posted: pull.html_url,
  };
};

export const task: Scene = async ({ heddle, slack }) => {
  const asked = await slack.say(GRACE, `@heddle ${LINES.task}`);
  slack.watched = asked.ts;
  await heddle.until(async () => {
    const thread = await threadAt(heddle, slack.linkTo(asked));
    return thread && (thread.activity.state !== "working" || sessionIn(heddle, thread));
  });
  await sleep(TYPING_MS);
  const steered = await slack.say(GRACE, LINES.steer, { channel: asked.channel, thread_ts: asked.ts });
  const thread = await settled(heddle, slack.linkTo(asked));
  const versions = slack.versions.filter(({ thread_ts }) => thread_ts === asked.ts);
  const status = versions.findLast(isStatus);
  const drafts = versions.filter(({ isDraft }) => isDraft).length;
  return {
    title: "A task to steer from chat",
    lines: [
      quote(asked),
      quote(steered),
      ...(status ? `Heddle, while it worked: ${wordsOf(status)}`.split(/\n+/) : []),
      answerIn(thread),
      ...(drafts > 0 ? [`That appeared as it was written, in ${counted(drafts + 1, "part")}.`] : []),
    ],
    page: pageOf(thread, await sessionIn(heddle, thread)),
    posted: slack.linkTo(asked),
  };
};

export const memory: Scene = async ({ heddle, slack }) => {
  const told = await slack.say(ADA, `@heddle ${LINES.remember}`);
  await settled(heddle, slack.linkTo(told));
  const asked = await slack.say(GRACE, `@heddle ${LINES.recall}`);
  return {
    title: "A Memory to keep, and recall in another Thread",
    lines: [quote(told), quote(asked), answerIn(await settled(heddle, slack.linkTo(asked)))],
    page: "/memory",
  };
};

export const loop: Scene = async ({ heddle, slack }) => {
  const asked = await slack.say(ADA, `@heddle ${LINES.loop}`);
  const thread = await settled(heddle, slack.linkTo(asked));
  const session = await sessionIn(heddle, thread);
  const { alerts } = await heddle.api<{ alerts: Alert[] }>("/alerts");
  const done = alerts.find(({ evidence }) => session && evidence.includes(session.id))?.actions ?? [];
  return {
    title: "A Session loops, and the watchdog steps in",
    lines: [
      quote(asked),
      "The scripted model makes the same call over and over.",
      ...done.map(({ text }) => `Watchdog: ${text}`),
      answerIn(thread),
    ],
    page: pageOf(thread, session),
  };
};

export const approval: Scene = async ({ heddle, github, slack }) => {
  const issue = github.duplicate;
  await github.webhook("issues", onGitHub.ADA, { action: "opened", issue });
  const comment = github.post(onGitHub.ADA, issue, "comment", { body: `@heddle ${LINES.approval}` });
  await github.webhook("issue_comment", onGitHub.ADA, { action: "created", issue, comment });
  const thread = await settled(heddle, issue.html_url);
  const session = await sessionIn(heddle, thread);
  const findApproval = async () =>
    (await heddle.api<{ approvals: Approval[] }>("/approvals")).approvals.find((it) => it.sessionId === session?.id);
  const isDecided = async () => (await findApproval())?.state !== "pending";

  async function sequel(): Promise<Told> {
    await heddle.until(isDecided);
    const ended = await settled(heddle, issue.html_url);
    return {
      title: `The Approval is decided, and issue #${issue.number} is ${issue.state === "open" ? "still open" : "closed"}`,
      lines: [answerIn(ended)],
      page: pageOf(thread, session),
      posted: issue.html_url,
    };
  }

  const waiting = await findApproval();
  const asked = `${NAMES[ADA]}, on issue #${issue.number}: ${comment.body}`;
  if (!waiting) return { title: "An issue to close", lines: [asked, answerIn(thread)], page: pageOf(thread) };
  await heddle.until(() => slack.buttonFor("Approve") !== undefined || isDecided());
  return {
    title: "An Approval waits for you",
    lines: [
      asked,
      `The policy leaves this to an admin: “${waiting.shown}”.`,
      "Type “approve” or “deny” here, or decide it in the console.",
    ],
    page: "/approvals",
    sequel,
  };
};

type Session = { id: string; parentId: string | null; result: string | null };
type Alert = { evidence: string; actions: { text: string }[] };
type Approval = { sessionId: string; state: string; shown: string };

const quote = (message: Message) => `${NAMES[message.user]}: ${wordsOf(message)}`;

const answerIn = ({ replies }: Thread) =>
  `Heddle: ${(replies.findLast(({ kind }) => kind === "message") ?? replies.at(-1))?.text ?? "(no answer)"}`;

const pageOf = (thread: Thread, session?: Session) => (session ? `/sessions/${session.id}` : `/threads/${thread.id}`);

async function threadAt(heddle: Heddle, url: string): Promise<Thread | undefined> {
  const { threads } = await heddle.api<{ threads: Thread[] }>("/threads");
  const id = threads.find((thread) => thread.url === url)?.id;
  return id ? heddle.api<Thread>(`/threads/${id}`) : undefined;
}

/** The Thread, once Heddle has nothing more to do there for now. */
const settled = (heddle: Heddle, url: string) =>
  heddle.until(async () => {
    const thread = await threadAt(heddle, url);
    return thread && ["idle", "waiting"].includes(thread.activity.state) ? thread : undefined;
  });

async function sessionIn(heddle: Heddle, { id }: Thread): Promise<Session | undefined> {
  const { sessions } = await heddle.api<{ sessions: Session[] }>(`/sessions?threadId=${id}`);
  return sessions.findLast(({ parentId }) => !parentId);
}
