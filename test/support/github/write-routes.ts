import { type FakeItem, now, type Post } from "./item.ts";
import { type Call, NOT_FOUND, type Route, refuse } from "./read-routes.ts";
import type { Reply } from "./server.ts";

const BODY_LIMIT = 65_536;
const STATES = { COMMENT: "COMMENTED", APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED" };

const unprocessable = (error: string): Reply => ({
  status: 422,
  body: { message: "Unprocessable Entity", errors: [error] },
});
const asBot = ({ github }: Call) => ({ by: github.bot.login, silent: !github.echoes });

function bodyRefusal(body = "") {
  if (!body.trim()) return unprocessable("Body cannot be blank");
  if (Array.from(body).length > BODY_LIMIT)
    return unprocessable(`Body is too long (maximum is ${BODY_LIMIT} characters)`);
  return undefined;
}

function create(call: Call, add: () => Post): Reply {
  if (call.item.locked) return refuse(403, "Unable to create comment because issue is locked.");
  const refusal = bodyRefusal(call.body.body);
  if (refusal) return refusal;
  const post = add();
  void call.item.announce("created", post, asBot(call));
  return { status: 201, body: post };
}

/** A comment must lie on the new side of one hunk. */
export function anchorRefusal(item: Pick<FakeItem, "files">, { path, line, start_line }) {
  const file = item.files.find(({ filename }) => filename === path);
  if (!file) return unprocessable("Path could not be resolved");
  if (start_line >= line) return unprocessable("Start line must precede the end line");
  const fits = [...(file.patch ?? "").matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].some(
    ([, first, length = "1"]) => (start_line ?? line) >= Number(first) && line < Number(first) + Number(length),
  );
  return fits ? undefined : unprocessable("Line could not be resolved");
}

function createReview(call: Call): Reply {
  const { item } = call;
  const { by } = asBot(call);
  const { body = "", comments = [], event, commit_id = item.head.sha } = call.body;
  if (item.reviews.some(({ state, user }) => state === "PENDING" && user.login === by)) {
    return unprocessable("User can only have one pending review per pull request");
  }
  if (!item.repo.git.resolve(commit_id)) return unprocessable("The commitOID is not part of the pull request");
  const refusals = comments.map((comment) => anchorRefusal(item, comment) ?? bodyRefusal(comment.body));
  const refusal = (event === "APPROVE" ? undefined : bodyRefusal(body)) ?? refusals.find(Boolean);
  if (refusal) return refusal;

  const review = item.add("reviews", { body, state: STATES[event] ?? "PENDING", commit_id, submitted_at: now() }, by);
  const inline = comments.map((it) =>
    item.addReviewComment({ ...it, commit_id, pull_request_review_id: review.id }, by),
  );
  if (event) {
    void item.announce("submitted", review, asBot(call));
    for (const comment of inline) void item.announce("created", comment, asBot(call));
  }
  return { body: review };
}

/** Routes that name a comment but not its issue. */
const onComment =
  (act: (call: Call, post: Post) => Reply): Route[1] =>
  (call, family, id) => {
    for (const item of call.repo.items) {
      const post = (family === "issues" ? item.comments : item.reviewComments).find((it) => `${it.id}` === id);
      if (post) return act({ ...call, item }, post);
    }
    return NOT_FOUND;
  };

function edit(call: Call, post: Post): Reply {
  const refusal = bodyRefusal(call.body.body);
  if (!refusal) void call.item.editPost(post, call.body.body, asBot(call));
  return refusal ?? { body: post };
}

function react({ github, item, body: { content } }: Call, on: string): Reply {
  const isNew = !item.reactions.some((reaction) => reaction.on === on && reaction.content === content);
  if (isNew) item.reactions.push({ on, content });
  return { status: isNew ? 201 : 200, body: { id: github.id(), content } };
}

const onReview =
  (act: (call: Call, review: Post) => Reply): Route[1] =>
  (call, id) => {
    const review = call.item.reviews.find((it) => `${it.id}` === id);
    return review ? act(call, review) : NOT_FOUND;
  };

function createIssue(call: Call): Reply {
  const { title = "", body, labels } = call.body;
  if (!title.trim() || Array.from(title).length > 256) return unprocessable("Title is blank or too long");
  const refusal = bodyRefusal(body);
  if (refusal) return refusal;
  void call.repo.issue({ title, body, labels, ...asBot(call) });
  return { status: 201, body: call.repo.items.at(-1).json };
}

function updateIssue(call: Call): Reply {
  const { item, repo } = call;
  const { title, body, milestone, state = item.state, state_reason, duplicate_issue_id } = call.body;
  if (item.merged && state === "open") return unprocessable("State cannot be changed");
  if (title) void item.retitle(title, asBot(call));
  if (milestone !== undefined) item.milestone = repo.milestones[milestone - 1] ?? null;
  item.duplicateOf = repo.items.find(({ id }) => id === duplicate_issue_id);
  if (body) void item.edit(body, asBot(call));
  if (state === "open" && item.state !== state) void item.reopen(asBot(call));
  if (state === "closed" && item.state !== state) void item.close({ reason: state_reason, ...asBot(call) });
  return { body: item.json };
}

function updatePull(call: Call): Reply {
  const { item, repo, body } = call;
  const base = body.base && repo.git.resolve(`refs/heads/${body.base}`);
  if (body.base && !base) return unprocessable(`Proposed base branch '${body.base}' was not found`);
  if (base && body.base !== item.baseRef) void item.retarget(body.base, base, asBot(call));
  const reply = ("body" in body && bodyRefusal(body.body)) || updateIssue(call);
  return reply.status ? reply : { body: item.pullJson };
}

/** As on GitHub, whoever has no role is left out in silence. */
function assign(call: Call, method: string): Reply {
  const { item, repo } = call;
  const named = call.body.assignees.map((login) => login.toLowerCase());
  const added = method === "POST" ? named.filter((login) => (repo.roles[login] ?? "none") !== "none") : [];
  void item.assign([...item.assignees.filter((login) => !named.includes(login)), ...added], asBot(call));
  return { status: method === "POST" ? 201 : 200, body: item.json };
}

function saveCheck({ github, repo, body }: Call, id?: string): Reply {
  if (Buffer.byteLength(body.output?.summary ?? "") > 65_535) return unprocessable("Summary is too long");
  const { actions = [] } = body;
  const fits = ({ label, description, identifier }) =>
    label.length <= 20 && description.length <= 40 && identifier.length <= 20;
  if (actions.length > 3 || !actions.every(fits)) return unprocessable("Invalid actions");
  if (!id && !repo.git.resolve(body.head_sha)) return unprocessable("No commit found for SHA");
  if (!id) repo.checks.push({ id: github.id(), sha: body.head_sha });
  const check = id ? repo.checks.find((it) => `${it.id}` === id) : repo.checks.at(-1);
  if (!check) return NOT_FOUND;
  Object.assign(check, body, body.output);
  return { status: id ? 200 : 201, body: { id: check.id, html_url: `${repo.url}/runs/${check.id}` } };
}

export const writeRoutes: Route[] = [
  [/^POST \/check-runs$/, saveCheck],
  [/^PATCH \/check-runs\/(\d+)$/, saveCheck],
  [/^PATCH \/pulls\/\d+$/, updatePull],
  [/^POST \/issues$/, createIssue],
  [/^PATCH \/issues\/\d+$/, updateIssue],
  [/^(POST|DELETE) \/issues\/\d+\/assignees$/, assign],
  [
    /^POST \/issues\/\d+\/labels$/,
    (call) => {
      for (const name of call.body.labels)
        if (!call.item.labels.includes(name)) void call.item.label(name, asBot(call));
      return { body: call.item.json.labels };
    },
  ],
  [
    /^DELETE \/issues\/\d+\/labels\/(.+)$/,
    (call, name) => {
      if (!call.item.labels.includes(name)) return refuse(404, "Label does not exist");
      void call.item.unlabel(name, asBot(call));
      return { body: call.item.json.labels };
    },
  ],
  [
    /^POST \/issues\/\d+\/comments$/,
    (call) => create(call, () => call.item.add("comments", { body: call.body.body }, asBot(call).by)),
  ],
  [
    /^POST \/pulls\/\d+\/comments\/(\d+)\/replies$/,
    (call, id) =>
      call.item.reviewComments.some((root) => `${root.id}` === id && !root.in_reply_to_id)
        ? create(call, () => call.item.addReply(id, call.body.body, asBot(call).by))
        : NOT_FOUND,
  ],
  [/^GET \/(issues|pulls)\/comments\/(\d+)$/, onComment((_, post) => ({ body: post }))],
  [/^PATCH \/(issues|pulls)\/comments\/(\d+)$/, onComment(edit)],
  [
    /^DELETE \/(issues|pulls)\/comments\/(\d+)$/,
    onComment((call, post) => {
      void call.item.removePost(post, asBot(call));
      return { status: 204 };
    }),
  ],
  [/^POST \/(issues|pulls)\/comments\/(\d+)\/reactions$/, onComment((call, post) => react(call, `${post.id}`))],
  [/^POST \/issues\/\d+\/reactions$/, (call) => react(call, "body")],
  [/^POST \/pulls\/\d+\/reviews$/, createReview],
  [/^PUT \/pulls\/\d+\/reviews\/(\d+)$/, onReview(edit)],
  [
    /^DELETE \/pulls\/\d+\/reviews\/(\d+)$/,
    onReview(({ item }, review) => {
      if (review.state !== "PENDING") return unprocessable("Can not delete a non-pending pull request review");
      void item.removePost(review, { silent: true });
      return { body: review };
    }),
  ],
];
