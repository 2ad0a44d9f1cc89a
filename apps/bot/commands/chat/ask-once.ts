import type { Json } from "../../../../core/terminal/command.ts";
import { harmless, print } from "../../../../core/terminal/output.ts";
import type { Activity } from "../../channels/api/activity.ts";
import { type Client, lastPosition, type News, type Reply } from "./client.ts";
import { Drafts, erase } from "./drafts.ts";
import { markdownOf, render, whyIgnored } from "./replies.ts";

const [ANSWERED, UNANSWERED, UNFINISHED] = [0, 1, 3];
/** A second apart. */
const MAX_LOSSES = 60;

const tell = (text: string) => console.error(harmless(text));

/** Prints the answers on standard output, and all else on standard error. Gives the exit code. */
export async function askOnce(
  client: Client,
  text: string,
  earlier: string | undefined,
  options: Json,
): Promise<number> {
  const after = earlier ? lastPosition(await client.thread(earlier)) : 0;
  const { threadId, eventId } = await client.send(text, earlier);
  const goOn = client.howToResume(threadId);
  let last: Reply | undefined;
  let losses = 0;
  const preview = process.stdout.isTTY && !options.json ? createPreview() : undefined;

  function conclude({ state, ignoredBy }: Activity): number {
    if (ignoredBy) tell(whyIgnored(ignoredBy));
    else if (state !== "idle") tell(`Heddle is ${state}. ${goOn}`);
    else if (!last) tell(`Heddle sent no reply. An admin can see why with: heddle explain ${eventId}`);
    if (ignoredBy) return UNANSWERED;
    return state !== "idle" ? UNFINISHED : last && !last.failed ? ANSWERED : UNANSWERED;
  }

  for await (const news of client.follow(threadId, after)) {
    preview?.(news);
    losses = "lost" in news ? losses + 1 : 0;
    if (losses > MAX_LOSSES) break;
    if ("activity" in news && news.activity.state !== "working") return conclude(news.activity);
    if (!("reply" in news)) continue;
    const { reply } = news;
    if ((reply.kind === "status" && !reply.removed) || reply.failed) tell(reply.text);
    if (reply.kind === "status") continue;
    if (options.json) print(JSON.stringify({ threadId, ...reply }));
    else if (!reply.failed) show(reply, !last);
    last = reply;
  }
  tell(`Heddle no longer answers, and has your question. ${goOn}`);
  return UNFINISHED;
}

/** Keeps drafts below all that has been printed. What goes to a file or a pipe cannot be taken back, and has none. */
function createPreview(): (news: News) => void {
  const drafts = new Drafts();
  let rows: string[] = [];
  return (news) => {
    if ("activity" in news && news.activity.state === "working") return;
    if (rows.length > 0) erase(rows.length);
    rows = "draft" in news ? drafts.take(news.draft) : drafts.clear();
    if (rows.length > 0) console.log(rows.join("\n"));
  };
}

function show(reply: Reply, isFirst: boolean): void {
  const markdown = markdownOf(reply);
  console.log(`${isFirst ? "" : "\n"}${process.stdout.isTTY ? render(markdown) : harmless(markdown)}`);
  for (const { label, command } of reply.buttons) tell(`${label}: send "${command}"`);
}
