import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { listen } from "../../support/listen.ts";
import { createFolder } from "../../support/product.ts";

export const TOKEN = "token-of-the-origin";
export const CREDENTIAL = btoa(`x-access-token:${TOKEN}`);
export const links = {
  file: (sha, path, line) => `file:${sha}:${path}:${line}`,
  commit: (sha) => `commit:${sha}`,
};

/** A real checkout, removed when the test ends. */
export function makeOrigin() {
  const home = createFolder();
  const work = join(home, "origin");
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: work, env, encoding: "utf8" }).trim();
  mkdirSync(work);
  git("init", "-qb", "main");

  /** A file given as null is removed. */
  function commit(files, message = "Change", ...flags) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(work, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else writeFileSync(path, content);
    }
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", message, ...flags);
    return git("rev-parse", "HEAD");
  }
  return { home, work, env, git, commit };
}

/** The same, behind `git http-backend` and a token. */
export async function serveOrigin() {
  const origin = makeOrigin();
  const served = { ...origin, url: "", requests: 0, status: 200, cutsPacks: false };
  async function serve(request, response) {
    served.requests++;
    const status = request.headers.authorization === `Basic ${CREDENTIAL}` ? served.status : 401;
    if (status !== 200) return response.writeHead(status).end();
    const [path, query = ""] = request.url.split("?");
    const backend = spawn("git", ["http-backend"], {
      env: {
        ...origin.env,
        GIT_PROJECT_ROOT: origin.home,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: request.headers["git-protocol"],
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
        CONTENT_TYPE: request.headers["content-type"],
        REQUEST_METHOD: request.method,
        PATH_INFO: path,
        QUERY_STRING: query,
      },
    });
    request.pipe(backend.stdin);
    const reply = await buffer(backend.stdout);
    const body = reply.subarray(reply.indexOf("\r\n\r\n") + 4);
    response.setHeader("content-type", /Content-Type: (.*)/.exec(reply.toString())[1]);
    response.end(served.cutsPacks && body.includes("PACK") ? body.subarray(0, body.length / 2) : body);
  }
  served.url = `${(await listen(serve)).url}/origin`;
  return served;
}
