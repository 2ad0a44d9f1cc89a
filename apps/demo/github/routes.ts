import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import { BASE, findCommit, HEAD, objects } from "./git.ts";
import { BOT, CHANGES, type GitHub, type PostKind } from "./github.ts";
import { REPOSITORY } from "./project.ts";
import { search } from "./search.ts";

const written = z.object({ body: z.string(), path: z.string().optional(), line: z.number().optional() });
const review = written.extend({ comments: written.array() });
const issue = z.object({ title: z.string(), body: z.string() });
const edit = z.object({ body: z.string(), state: z.string() }).partial();

/** It never ends, which gives a Session something to go round in circles about. */
const DEPLOY = { id: 1, name: "deploy", status: "in_progress" };

const read = async <Body>(c: Context, schema: z.ZodType<Body>) => schema.parse(await c.req.json());

function found<Thing>(thing: Thing | undefined): Thing {
  if (thing !== undefined) return thing;
  throw new HTTPException(404, { res: Response.json({ message: "The simulated GitHub has no such thing" }) });
}

/** As much of an Enterprise Server as it takes to read, review, comment, and open and close issues. */
export function githubRoutes({ github }: { github: GitHub }) {
  const api = new Hono()
    .get("/app", (c) => c.json({ slug: "heddle" }))
    .get("/app/hook/deliveries", (c) => c.json([]))
    .get("/app/installations", (c) => c.json([{ id: 1 }]))
    .post("/app/installations/1/access_tokens", (c) => c.json({ token: "a-simulated-token" }))
    .get("/installation/repositories", (c) => c.json({ repositories: [github.repository] }))
    .route(`/repos/${REPOSITORY}`, codeRoutes(github))
    .route(`/repos/${REPOSITORY}`, itemRoutes(github))
    .all("*", () => found<never>(undefined));
  const refs = [BASE, HEAD].map(({ ref, sha }) => `${sha}\trefs/heads/${ref}\n`).join("");
  const git = new Hono()
    .get("/HEAD", (c) => c.text(`ref: refs/heads/${BASE.ref}\n`))
    .get("/info/refs", (c) => c.text(refs))
    .get("/objects/:start/:rest", (c) => new Response(found(objects.get(c.req.param("start") + c.req.param("rest")))));
  return new Hono()
    .post("/api/graphql", async (c) => c.json({ data: search(github, await c.req.json()) }))
    .route("/api/v3", api)
    .route(`/${REPOSITORY}.git`, git);
}

const codeRoutes = ({ repository }: GitHub) =>
  new Hono()
    .get("/", (c) => c.json(repository))
    .get("/installation", (c) => c.json({ id: 1 }))
    .get("/labels", (c) => c.json([]))
    .get("/collaborators/:login/permission", (c) => c.json({ permission: "write" }))
    .get("/commits", (c) => c.json([{ sha: found(findCommit(c.req.query("sha"))).sha }]))
    .get("/commits/:ref/check-runs", (c) =>
      c.json({ check_runs: findCommit(c.req.param("ref")) === BASE ? [DEPLOY] : [] }),
    )
    .on(["POST", "PATCH"], "/check-runs/:id?", (c) => c.json({ id: 2, html_url: "" }))
    .get("/git/trees/:sha", (c) => {
      const paths = Object.keys(found(findCommit(c.req.param("sha"))).files);
      return c.json({ truncated: false, tree: paths.map((path) => ({ path, type: "blob" })) });
    })
    .get("/contents/:path{.+}", (c) => {
      const text = found(findCommit(c.req.query("ref"))?.files[c.req.param("path")]);
      return c.json({ type: "file", encoding: "base64", content: Buffer.from(text).toString("base64") });
    });

function itemRoutes(github: GitHub) {
  const itemOf = (c: Context) => found(github.items[Number(c.req.param("number")) - 1]);
  const postOf = (c: Context) => found(github.posts[Number(c.req.param("id")) - 1]);
  const list = (kind: PostKind) => (c: Context) => c.json(github.postsOn(itemOf(c), kind));
  return new Hono()
    .post("/issues", async (c) => {
      const { title, body } = await read(c, issue);
      return c.json(github.open(BOT, title, body));
    })
    .get("/:family/:number", (c) => c.json(itemOf(c)))
    .patch("/:family/:number", async (c) => c.json(Object.assign(itemOf(c), await read(c, edit))))
    .patch("/:family/comments/:id", async (c) => c.json(Object.assign(postOf(c), await read(c, edit))))
    .delete("/:family/comments/:id", (c) => c.json(Object.assign(postOf(c), { isDeleted: true })))
    .post("/:subject{.+}/reactions", (c) => c.json({ id: 1 }))
    .get("/issues/:number/comments", list("comment"))
    .post("/issues/:number/comments", async (c) =>
      c.json(github.post(BOT, itemOf(c), "comment", await read(c, written))),
    )
    .get("/pulls/:number/files", (c) => c.json(CHANGES))
    .get("/pulls/:number/comments", list("line"))
    .get("/pulls/:number/reviews", list("review"))
    .post("/pulls/:number/reviews", async (c) => {
      const { body, comments } = await read(c, review);
      const posted = github.post(BOT, itemOf(c), "review", { body });
      for (const comment of comments) github.post(BOT, itemOf(c), "line", comment);
      return c.json(posted);
    });
}
