import type { Octokit } from "octokit";
import { z } from "zod";
import { OutsideError } from "../../../../core/channels/outside-error.ts";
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
  signal?: AbortSignal;
  timeoutMs?: number;
};

export type Answer<Data> = { data: Data; link: string };

/** One try, within a time limit. Whatever goes wrong is an `OutsideError`. */
export async function request<Data>(
  octokit: Pick<Octokit, "request">,
  { route, parameters, schema, stream, signal, timeoutMs = TIMEOUT_MS }: Call<Data>,
  token?: string,
): Promise<Answer<Data>> {
  if (signal?.aborted) throw new OutsideError("unreachable", "Time ran out before GitHub was asked");
  const timeout = AbortSignal.timeout(timeoutMs);
  try {
    const response = await octokit.request(route, {
      ...parameters,
      headers: token ? { authorization: `token ${token}` } : {},
      request: { signal: signal ? AbortSignal.any([signal, timeout]) : timeout, parseSuccessResponseBody: !stream },
    });
    if (response.headers["content-type"]?.startsWith("text/html")) {
      throw new OutsideError("invalid", "A web page came in place of GitHub's API");
    }
    return { data: await schema.parseAsync(response.data), link: response.headers.link ?? "" };
  } catch (error) {
    if (timeout.aborted) throw new OutsideError("no_answer", `GitHub did not answer within ${timeoutMs / 1000} s`);
    // Octokit passes a body that broke off as an empty one.
    if (error instanceof z.ZodError) throw new OutsideError("no_answer", "GitHub's answer could not be read");
    throw translate(error);
  }
}
