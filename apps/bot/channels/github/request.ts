import type { Octokit, RequestError } from "octokit";
import { z } from "zod";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import { translate } from "./errors.ts";

/** GitHub gives up on a request after ten seconds. */
const TIMEOUT_MS = 15_000;

export type Parameters = Record<string, unknown>;

export type Call<Data> = {
  /** `GET /repos/{owner}/{repo}` */
  route: string;
  parameters?: Parameters;
  /** With `stream`, it is given the body's stream. */
  schema: z.ZodType<Data>;
  stream?: boolean;
  /** What `schema` is given, where that is not the whole body. */
  unwrap?: (response: { data: unknown }) => unknown;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** An earlier answer, which is given again if GitHub says that it still holds. That costs none of the quota. */
  known?: Pick<Answer<Data>, "data" | "link" | "etag">;
};

export type Answer<Data> = {
  data: Data;
  link: string;
  etag?: string;
  /** By GitHub's clock. */
  answeredAt: number;
  quota?: { remaining: number; resetsInMs: number };
};

/** The parameters of a list's next page. */
export function nextPage({ link }: Answer<unknown>): Parameters | undefined {
  const url = link.match(/<([^>]+)>; rel="next"/)?.[1];
  return url ? Object.fromEntries(new URL(url).searchParams) : undefined;
}

/** Every row of a list, page by page, until `isEnough`. */
export async function allPages<Row>(
  ask: (page: Parameters) => Promise<Answer<Row[]>>,
  isEnough?: (rows: Row[]) => boolean,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let page: Parameters | undefined = { per_page: 100 }; page && !isEnough?.(rows); ) {
    const answer = await ask(page);
    rows.push(...answer.data);
    page = nextPage(answer);
  }
  return rows;
}

function standing(headers: Record<string, unknown>): Pick<Answer<unknown>, "answeredAt" | "quota"> {
  const answeredAt = Date.parse(String(headers.date)) || Date.now();
  const remaining = Number(headers["x-ratelimit-remaining"]);
  const resetsInMs = Number(headers["x-ratelimit-reset"]) * 1000 - answeredAt;
  return { answeredAt, quota: resetsInMs > 0 ? { remaining, resetsInMs } : undefined };
}

/** One try, within a time limit. Whatever goes wrong is an `OutsideError`. */
export async function request<Data>(
  octokit: Pick<Octokit, "request">,
  { route, parameters, schema, stream, unwrap, signal, known, timeoutMs = TIMEOUT_MS }: Call<Data>,
  token?: string,
): Promise<Answer<Data>> {
  if (signal?.aborted) throw new OutsideError("unreachable", "Time ran out before GitHub was asked");
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const response = await octokit.request(route, {
      ...parameters,
      headers: {
        ...(token && { authorization: `token ${token}` }),
        ...(known?.etag && { "if-none-match": known.etag }),
      },
      request: { signal: signal ? AbortSignal.any([signal, timeout]) : timeout, parseSuccessResponseBody: !stream },
    });
    if (response.headers["content-type"]?.startsWith("text/html")) {
      throw new OutsideError("invalid", "A web page came in place of GitHub's API");
    }
    const { link = "", etag } = response.headers;
    const data = await schema.parseAsync(unwrap ? unwrap(response) : response.data);
    return { data, link, etag, ...standing(response.headers) };
  } catch (error) {
    const { response } = error as RequestError;
    if (known && response?.status === 304) return { ...known, ...standing(response.headers) };
    if (timeout.aborted) throw new OutsideError("no_answer", `GitHub did not answer within ${timeoutMs / 1000} s`);
    // Octokit passes a body that broke off as an empty one.
    if (error instanceof z.ZodError) throw new OutsideError("no_answer", "GitHub's answer could not be read");
    throw translate(error);
  }
}
