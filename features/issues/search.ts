import { z } from "zod";
import type { Item } from "../../core/forge/forge.ts";
import { type ItemQuery, ORDERS } from "../../core/forge/search.ts";
import { channelOf } from "../../core/services.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type SessionContext, type SessionTool, tool } from "../../workers/feature/session-tool.ts";
import { number, repo } from "../../workers/tools/context.ts";
import { noteWriters } from "../../workers/tools/reading.ts";
import { spanOf, zoneOf } from "../recall/index.ts";
import { loginNamed } from "./logins.ts";
import { LOGIN, listed } from "./named.ts";
import { row } from "./rows.ts";
import { type Scope, scopeOf } from "./scope.ts";

const PAGE_SIZE = 30;
/** GitHub gives no more than 1,000 rows of a search. */
const MAX_PAGE = 33;
/** Among more repositories than this, an unknown label or milestone is not told from one that nothing has. */
const MAX_CHECKED = 20;

const OF_PULLS = ["reviewer", "reviewed_by", "draft", "ci", "review"] as const;
const NOT_OF_DISCUSSIONS = ["assignee", "mentions", "milestone"] as const;

const name = z.string().trim().max(200).optional();

const args = z.object({
  words: z.string().optional().describe("Plain words, all of which must occur."),
  kind: z.enum(["issue", "pull", "discussion"]).optional(),
  state: z.enum(["open", "closed", "merged"]).optional(),
  author: name.describe('As for each person: a login, or "me" for the asker.'),
  assignee: name.describe('Or "none".'),
  mentions: name,
  reviewer: name.describe("Whose review is asked for and not yet given. A team is owner/slug."),
  reviewed_by: name,
  label: name.describe('Several, with commas between, must all be on it. Or "none".'),
  without_label: name,
  milestone: name.describe('Or "none".'),
  draft: z.boolean().optional(),
  ci: z.enum(["passing", "failing", "pending"]).optional(),
  review: z.enum(["approved", "changes_requested", "required", "none"]).optional(),
  since: name.describe('An ISO date or time, a weekday, or such as "30 days ago".'),
  until: name.describe("The same. What is stale was last updated until then."),
  date: z.enum(["updated", "created", "closed"]).default("updated").describe("What `since` and `until` are of."),
  sort: z.enum(ORDERS).default("updated"),
  page: number.max(MAX_PAGE, "Only the first 990 can be reached. Narrow the dates.").default(1),
  everywhere: z.boolean().optional().describe("In every repository that you may read."),
  repo,
});
type Args = z.infer<typeof args>;

const isNone = (given?: string) => given?.toLowerCase() === "none";
const split = (given = "") => given.split(",").flatMap((each) => each.trim() || []);
const givenOf = (given: Args, fields: readonly (keyof Args)[]) =>
  fields.filter((field) => given[field] !== undefined && given[field] !== "");

function kindsOf(given: Args): Item["kind"][] {
  const ofPulls = [...givenOf(given, OF_PULLS), ...(given.state === "merged" ? ["the state merged"] : [])];
  const ofTracked = [...givenOf(given, NOT_OF_DISCUSSIONS), ...(given.date === "closed" ? ["the date closed"] : [])];
  const { kind, words } = given;
  const unfit = { pull: [], issue: ofPulls, discussion: [...ofPulls, ...ofTracked] }[kind ?? "pull"];
  if (unfit.length > 0)
    throw new ToolError(`The kind ${kind} cannot be searched by ${unfit.join(", ")}. Leave one out.`);
  if (kind || ofPulls.length > 0) return [kind ?? "pull"];
  return words && ofTracked.length === 0 ? ["pull", "issue", "discussion"] : ["pull", "issue"];
}

async function queryOf(context: SessionContext, given: Args): Promise<ItemQuery> {
  const { words, state, label, milestone, draft, ci, review, since, until } = given;
  const login = (named?: string) => (named ? loginNamed(context, named) : undefined);
  const span = since || until ? spanOf({ since, until }, await zoneOf(context)) : undefined;
  return {
    kinds: kindsOf(given),
    words,
    state,
    draft,
    ci,
    review,
    author: await login(given.author),
    assignee: isNone(given.assignee) ? null : await login(given.assignee),
    mentions: await login(given.mentions),
    reviewer: await login(given.reviewer),
    reviewedBy: await login(given.reviewed_by),
    labels: isNone(label) ? null : split(label),
    withoutLabels: split(given.without_label),
    milestone: isNone(milestone) ? null : milestone,
    when: span && { of: given.date, since: since ? span.since : undefined, until: until ? span.until : undefined },
    order: given.sort,
    skip: (given.page - 1) * PAGE_SIZE,
    limit: PAGE_SIZE,
  };
}

const loginsOf = ({ author, assignee, mentions, reviewer, reviewedBy }: ItemQuery) => [
  ...new Set([author, assignee, mentions, reviewer, reviewedBy].flatMap((login) => login || [])),
];

async function requireLabels({ forge, places }: Scope, wanted: string[]): Promise<void> {
  if (wanted.length === 0 || places.length > MAX_CHECKED) return;
  const all = await Promise.all(places.map((place) => forge.labels(place)));
  const names = [...new Set(all.flat().map((label) => label.name))];
  const unknown = wanted.find((label) => !names.some((each) => each.toLowerCase() === label.toLowerCase()));
  if (unknown) throw new ToolError(`There is no label "${unknown}". There are: ${listed(names)}.`);
}

/** A name that nothing has finds nothing, which would pass for an answer. */
async function whyNothing({ services }: SessionContext, scope: Scope, query: ItemQuery): Promise<string> {
  const { forge, places } = scope;
  const [place] = places;
  for (const login of loginsOf(query).filter((each) => LOGIN.test(each))) {
    if (place && !(await channelOf(services, place).findAccount?.(`${place.channel}:${login}`, place)))
      throw new ToolError(`Nobody has the login "${login}". Ask for the right one. A bot's ends in [bot].`);
  }
  await requireLabels(scope, query.labels ?? []);
  const { milestone } = query;
  if (!milestone || places.length > MAX_CHECKED) return "";
  const open = (await Promise.all(places.map((each) => forge.milestones(each)))).flat().map((each) => each.name);
  if (open.some((each) => each.toLowerCase() === milestone.toLowerCase())) return "";
  return ` No open milestone is named "${milestone}". There are: ${listed(open)}.`;
}

export const searchIssues: SessionTool = tool({
  name: "search_issues",
  description:
    "Lists or searches issues, pull requests and discussions, with how each stands. All filters must hold, so for what waits on someone search the open ones everywhere three times: by reviewer, by assignee and by author.",
  doing: "Searching issues",
  args,
  async run(given, context) {
    const query = await queryOf(context, given);
    const scope = await scopeOf(context, searchIssues, given);
    const { forge, places } = scope;
    await requireLabels(scope, query.withoutLabels ?? []);
    const { items, total } = await forge.findItems(places, query);
    await noteWriters(context, items);

    const logins = loginsOf(query);
    const names =
      places.length > MAX_CHECKED ? `${places.length} repositories` : places.map((each) => each.name).join(", ");
    const where = `in ${names}${logins.length > 0 ? `, for ${logins.join(" and ")}` : ""}`;
    if (total <= 0) return `Nothing matches ${where}.${await whyNothing(context, scope, query)}`;
    const pages = Math.ceil(total / PAGE_SIZE);
    const paging = pages > 1 || given.page > 1 ? ` This is page ${given.page} of ${pages}.` : "";
    const rows = items.map((item) => (places.length > 1 ? item.thread.place.name : "") + row(item));
    return [`${total} found ${where}.${paging}`, ...rows].join("\n");
  },
});
