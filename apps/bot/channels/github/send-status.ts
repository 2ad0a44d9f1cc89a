import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import type { EffectContent, Sent } from "../../../../core/effects/effect.ts";
import { CHECK_NAME, findingIn, findingMark } from "../../../../core/forge/review-marks.ts";
import { ignoring } from "./errors.ts";
import { mark, markerOf, unmark } from "./marker.ts";
import { checkRunId } from "./normalise-presses.ts";
import { comment, reviewComment, text } from "./payloads.ts";
import { commentWrite, findMarked, posted, remove, type Sending, sentIn } from "./posts.ts";
import { renderOne } from "./render.ts";
import { isSelf } from "./threads.ts";

// What says how a pull request's reviews stand: the summary, the check run, and the note on a finding's fate.

type Content<Kind> = Extract<EffectContent, { kind: Kind }>;

const SUMMARY = "<!-- summary -->";
const COMMENTS = "issues/comments";
const FATE = /^\n\n> \*\*.*\*\*(?=\n)/;

/** It is found by its mark and its author too, so there is one even where the database knows of none. */
export function summaryWrite(sending: Sending, content: Content<"summary">, replaces?: Sent): Write {
  const { client, identity, effect, thread } = sending;
  const whole = `${SUMMARY}\n\n${renderOne(content.text)}`;
  const parameters = { body: mark(markerOf(effect.id, 0), whole) };

  async function summaries() {
    const slug = await identity.slug();
    const comments = await client.list(`/issues/${thread.number}/comments`, comment.array());
    return comments.filter(({ user, body }) => isSelf(user, slug) && unmark(body).text.startsWith(SUMMARY));
  }
  async function edit(earlier: Sent | undefined, signal: AbortSignal) {
    const call = { parameters, schema: posted, signal };
    const edited = earlier && (await client.write("PATCH", `/${earlier.id}`, call).catch(ignoring("not_found")));
    return edited && sentIn(COMMENTS, edited);
  }

  return {
    recovery: "look_up",
    async send(signal) {
      const edited = await edit(replaces, signal);
      if (edited) return edited;
      const [found] = await summaries();
      return (await edit(found && sentIn(COMMENTS, found), signal)) ?? commentWrite(sending, 0, whole).send(signal);
    },
    async find() {
      const found = await findMarked(sending, await summaries(), 0);
      return found && sentIn(COMMENTS, found);
    },
    async retract(sent) {
      if ((await summaries()).length > 1) await remove(client, sent.id);
    },
  };
}

const checkRun = posted.extend({ html_url: text });
const ownRuns = z
  .object({ check_runs: checkRun.extend({ external_id: text }).array() })
  .transform((page) => page.check_runs);

/** GitHub takes 20 characters for a label, and 40 for a description. */
const BUTTONS = {
  review: { label: "Review again", description: "Read what has not been read" },
  override: { label: "Override", description: "Let this commit pass unread, on record" },
};

export function checkWrite({ client, effect, thread }: Sending, content: Content<"check">, replaces?: Sent): Write {
  const { sha, conclusion, title, offers } = content;
  // GitHub's limit on a check's summary is in bytes.
  const summary = Buffer.from(renderOne(content.text)).subarray(0, 65_000).toString();
  const status = conclusion ? "completed" : "in_progress";
  const actions = offers?.map((identifier) => ({ identifier, ...BUTTONS[identifier] }));
  const result = { name: CHECK_NAME, status, conclusion, output: { title, summary }, actions };
  const ownId = checkRunId(effect.id, thread.number);
  const write = async (method: string, path: string, parameters: object, signal?: AbortSignal) =>
    sentIn(
      "check-runs",
      await client.write(method, `/${path}`, { parameters: { ...parameters }, schema: checkRun, signal }),
    );

  // A run that has ended keeps its conclusion, so work that begins again is a new run.
  if (replaces && conclusion) {
    return { recovery: "repeat", send: (signal) => write("PATCH", replaces.id, result, signal).then(() => replaces) };
  }
  return {
    recovery: "look_up",
    send: (signal) => write("POST", "check-runs", { ...result, head_sha: sha, external_id: ownId }, signal),
    async find() {
      const runs = await client.list("/commits/{sha}/check-runs", ownRuns, {
        sha,
        check_name: CHECK_NAME,
        filter: "all",
      });
      const found = runs.find(({ external_id }) => external_id.startsWith(effect.id));
      return found && sentIn("check-runs", found);
    },
    // A check run cannot be deleted.
    async retract(sent) {
      await write("PATCH", sent.id, { name: "Withdrawn as a duplicate", conclusion: "neutral" });
    },
  };
}

/** An edit notifies nobody. A finding that has no comment of its own has its fate in the summary alone. */
export function fateWrite({ client, identity, thread }: Sending, { findingId, text: fate }: Content<"fate">): Write {
  return {
    recovery: "repeat",
    async send(signal) {
      const slug = await identity.slug();
      const comments = await client.list(`/pulls/${thread.number}/comments`, reviewComment.array());
      const own = comments.find(({ user, body }) => isSelf(user, slug) && findingIn(body) === findingId);
      if (!own) return { id: `pulls/${thread.number}` };
      const start = findingMark(findingId);
      const parameters = { body: `${start}\n\n> **${fate}**${own.body.slice(start.length).replace(FATE, "")}` };
      await client.write("PATCH", `/pulls/comments/${own.id}`, { parameters, schema: posted, signal });
      return sentIn("pulls/comments", own);
    },
  };
}
