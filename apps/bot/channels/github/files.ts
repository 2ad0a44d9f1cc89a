import { z } from "zod";
import { readUpTo } from "../../../../core/channels/bodies.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Attachment } from "../../../../core/events/event.ts";
import type { IncomingPlace } from "../../../../core/places/places.ts";
import { MINUTE_MS } from "../../../../core/time.ts";
import type { Api, Client } from "./api.ts";

// An upload is only an address in a message's text. It is fetched with no token: in a private repository, GitHub signs
// a picture's address for a few minutes when it renders that message as HTML.

const MAX_FILES = 30;
const MAX_REDIRECTS = 3;
const LINK = /https?:\/\/[^\s"'<>()[\]]*[\w=-]/g;
/** A picture or a video is an asset. Anything else is a file, and keeps its name. */
const UPLOAD = /^\/(?:user-attachments|[\w.-]+\/[\w.-]+)\/(?:assets\/(?:\d+\/)?([\da-f-]{36})|files\/\d+\/([^/]+))$/;
const OLD_PICTURES = "https://user-images.githubusercontent.com";
const STORES = /^https:\/\/(?:[\w-]+\.githubusercontent\.com|github-production-[\w-]+\.s3\.amazonaws\.com)$/;

const open = z.object({ url: z.string() });
/** Of an upload in a repository that is not public: that repository, and the path of its message in the API or else its node. */
const closed = z.object({ repo: z.string(), path: z.string() });

/** The uploads that a text links to. `page` is its own address on GitHub. */
export function uploadsIn(text: string, page: string, place?: IncomingPlace, path?: string): Attachment[] | undefined {
  const within = place && place.visibility !== "public" && { ...place.address, repo: place.name, path: path ?? "" };
  const site = URL.parse(page)?.origin;
  const files = [...new Set(text.match(LINK))].flatMap((link) => {
    const { origin, pathname = "" } = URL.parse(link) ?? {};
    const upload = origin === site ? UPLOAD.exec(pathname) : null;
    if (!upload && origin !== OLD_PICTURES) return [];
    const name = upload?.[2] ?? pathname.slice(pathname.lastIndexOf("/") + 1);
    return { name, mimeType: "application/octet-stream", address: { url: origin + pathname, ...within } };
  });
  return files.length > 0 ? files.slice(0, MAX_FILES) : undefined;
}

export async function download(api: Api, webUrl: string, file: Attachment, maxBytes: number): Promise<Buffer> {
  const { url } = open.parse(file.address);
  const within = closed.safeParse(file.address).data;
  const [, asset] = UPLOAD.exec(new URL(url).pathname) ?? [];
  const signed =
    within?.path &&
    asset &&
    (await signedAddress(api.of({ name: within.repo, address: file.address }), within.path, asset));
  const done = new AbortController();
  const timer = setTimeout(() => done.abort(), MINUTE_MS);
  try {
    const response = await follow(new URL(signed || url), new URL(webUrl), done.signal);
    if (response.status >= 500 || response.status === 429)
      throw new OutsideError("unreachable", `GitHub answered ${response.status}`);
    const isSignIn =
      response.headers.get("content-type")?.startsWith("text/html") && !response.headers.has("content-disposition");
    if (!response.ok || isSignIn) throw new OutsideError("not_found", within && !signed ? ONLY_PICTURES : GONE);
    const content = await readUpTo(response.body, maxBytes);
    if (!content) throw new OutsideError("invalid", `it is over ${maxBytes / 2 ** 20} MB`);
    return content;
  } catch (error) {
    throw error instanceof OutsideError ? error : new OutsideError("no_answer", "GitHub did not send it");
  } finally {
    clearTimeout(timer);
    done.abort();
  }
}

const GONE = "GitHub no longer has it, or does not let me fetch it";
const ONLY_PICTURES =
  "in a private repository GitHub lets an App fetch only the pictures that a message shows. Paste its text, or commit it to a branch";

const RENDERED = "query ($id: ID!) { node(id: $id) { ... on Comment { body_html: bodyHTML } } }";

async function signedAddress(client: Client, path: string, asset: string) {
  const rendered = z.object({ body_html: z.string().nullish() });
  const { body_html: html } = /^(?:issues|pulls)\//.test(path)
    ? await client.get(`/${path}`, rendered, { mediaType: { format: "html+json" } })
    : (await client.query(RENDERED, { id: path }, z.object({ node: rendered }))).node;
  return html
    ?.match(LINK)
    ?.map((link) => link.replaceAll("&amp;", "&"))
    .find((link) => URL.parse(link)?.searchParams.has("jwt") && URL.parse(link)?.pathname.includes(asset));
}

async function follow(url: URL, site: URL, signal: AbortSignal, redirects = 0): Promise<Response> {
  // An Enterprise Server may keep uploads under a name of their own.
  const isOwn = url.origin === site.origin || url.origin === `${site.protocol}//media.${site.host}`;
  if (!isOwn && !STORES.test(url.origin)) throw new OutsideError("invalid", "it is kept outside GitHub");
  const response = await fetch(url, { signal, redirect: "manual" });
  const next = response.headers.get("location");
  if (!next || response.ok || redirects === MAX_REDIRECTS) return response;
  return follow(new URL(next, url), site, signal, redirects + 1);
}
