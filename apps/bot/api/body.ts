import type { MiddlewareHandler } from "hono";
import { withinLimits } from "../../../core/json.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { MAX_BODY_BYTES, TooLarge } from "./errors.ts";

/** Hands the validators a body that is JSON, is called so, and is within the limits. */
export const asJson: MiddlewareHandler = async ({ req }, proceed) => {
  const body = JSON.stringify(withinLimits(parseJson(await readBody(req.raw))));
  const headers = { ...req.header(), "content-type": "application/json" };
  req.raw = new Request(req.url, { method: req.method, headers, body });
  await proceed();
};

/** Many clients read no answer until they have sent everything, so a body that is a little too large is read out. */
async function readBody({ body }: Request): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body as ReadableStream<Uint8Array> | null)?.values({ preventCancel: true }) ?? []) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
    else if (bytes > 10 * MAX_BODY_BYTES) break;
  }
  if (bytes > MAX_BODY_BYTES) throw new TooLarge();
  return Buffer.concat(chunks);
}

/** Whatever the content type says, since `curl -d` calls JSON a form. */
function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes) || "{}");
  } catch (error) {
    throw new Refusal("invalid", `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}
