import { join } from "node:path";
import { z } from "zod";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { openClone } from "../../../../core/forge/clone.ts";
import type { Forge } from "../../../../core/forge/forge.ts";
import type { Repository } from "../../../../core/forge/repository.ts";
import type { Api, Client } from "./api.ts";
import { ignoring } from "./errors.ts";
import { pull, text } from "./payloads.ts";

const commits = z.array(z.object({ sha: z.string() }));
const tree = z.object({ truncated: z.boolean(), tree: z.array(z.object({ path: z.string(), type: z.string() })) });
/** A folder comes as a list. */
const contents = z.union([
  z.array(z.unknown()).transform(() => undefined),
  z.object({ type: z.string(), encoding: text, content: text }),
]);

export function createRepositories(api: Api, webUrl: string, cacheFolder: string): Forge["repository"] {
  // Those who share a Repository share its fetches.
  const opened = new Map<string, Repository>();
  return (place) => {
    const key = JSON.stringify([place.name, place.address]);
    const folder = join(cacheFolder, `${place.id.replace(":", "-")}.git`);
    const repository = opened.get(key) ?? open(api.of(place), `${webUrl}/${place.name}`, folder);
    opened.set(key, repository);
    return repository;
  };
}

export function cloneOf(client: Client, home: string, folder: string): Repository {
  return openClone({
    folder,
    remote: async () => ({ url: `${home}.git`, token: await client.token() }),
    links: {
      file: (sha, path, line) => `${home}/blob/${sha}/${encodePath(path)}${lineAnchor(path, line)}`,
      commit: (sha) => `${home}/commit/${sha}`,
    },
  });
}

/** What one request can tell comes from the API, which is quick for any size and works where cloning does not. */
function open(client: Client, home: string, folder: string): Repository {
  const clone = cloneOf(client, home, folder);
  return {
    ...clone,
    resolve: (ref) => resolve(client, ref || undefined),
    read: (sha, path) => read(client, sha, path),
    async files(sha) {
      const listed = await client.get("/git/trees/{sha}", tree, { sha, recursive: 1 });
      if (listed.truncated) return clone.files(sha);
      return listed.tree.filter(({ type }) => type === "blob").map(({ path }) => path);
    },
  };
}

/** Brackets are encoded too, as they would end a Markdown link. */
const encodePath = (path: string): string =>
  encodeURIComponent(path).replaceAll("%2F", "/").replaceAll("(", "%28").replaceAll(")", "%29");

/** A file that GitHub renders shows its lines only when asked for plain. */
const lineAnchor = (path: string, line?: number): string =>
  line ? `${/\.(?:md|mdx|markdown|rst|adoc)$/i.test(path) ? "?plain=1" : ""}#L${line}` : "";

async function resolve(client: Client, ref: string | undefined): Promise<string> {
  if (ref && /^[\da-f]{40}$/.test(ref)) return ref;
  const number = ref?.match(/^(?:refs\/)?pull\/(\d+)\/head$/)?.[1];
  if (number) return (await client.get(`/pulls/${number}`, pull)).head.sha;
  const latest = await client
    .get("/commits", commits, { sha: ref, per_page: 1 })
    .catch(ignoring("not_found", "invalid"));
  if (latest?.[0]) return latest[0].sha;
  throw new OutsideError("not_found", `GitHub has no commit for ${ref ?? "the default branch"}`);
}

async function read(client: Client, sha: string, path: string): Promise<string | undefined> {
  const segments = path.split("/").filter((segment) => segment !== "" && segment !== ".");
  if (segments.length === 0 || segments.includes("..")) return undefined;
  const parameters = { path: segments.join("/"), ref: sha === "HEAD" ? undefined : sha };
  const file = await client.get("/contents/{path}", contents, parameters).catch(ignoring("not_found"));
  if (file?.type !== "file") return undefined;
  if (file.encoding === "none") throw new OutsideError("invalid", `${path} is over 1 MB, too large to read`);
  const bytes = Buffer.from(file.content, "base64");
  if (bytes.includes(0)) throw new OutsideError("invalid", `${path} is a binary file, or text that is not UTF-8`);
  return bytes.toString();
}
