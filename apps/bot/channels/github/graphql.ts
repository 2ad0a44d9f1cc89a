import { z } from "zod";
import { translate } from "./errors.ts";
import type { Call, Parameters } from "./request.ts";

export type GraphqlOptions = {
  signal?: AbortSignal;
  /** A part that is gone or withheld is then null, and fails nothing else. */
  isPartial?: boolean;
};

/** What REST would have answered. */
const STATUSES: Record<string, number> = {
  RATE_LIMIT: 429,
  RATE_LIMITED: 429,
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  INTERNAL: 500,
  SERVICE_UNAVAILABLE: 503,
};

const error = z.object({
  message: z.string(),
  type: z.string().optional(),
  /** Only a fault in the query itself has these. */
  extensions: z.unknown().optional(),
});
const body = z.object({ data: z.unknown().optional(), errors: error.array().default([]) });

/** A time-out or a crash at GitHub has no type, and may come after a mutation was carried out. */
const statusOf = ({ type, extensions }: z.infer<typeof error>) =>
  type ? (STATUSES[type] ?? 422) : extensions ? 422 : 500;

/** Enterprise Server has REST at /api/v3, and GraphQL at /api/graphql. */
export const graphqlUrl = (apiUrl: string): string => `${apiUrl.replace(/\/v3$/, "")}/graphql`;

/** GraphQL fails inside a 200. Its errors are thrown as REST's are. */
export function graphqlCall<Data>(
  url: string,
  parameters: { query: string; variables: Parameters },
  schema: z.ZodType<Data>,
  { signal, isPartial }: GraphqlOptions,
): Call<Data> {
  const unwrap: Call<Data>["unwrap"] = (response) => {
    const { data, errors } = body.parse(response.data);
    const fatal = errors.find((each) => !(isPartial && data && [403, 404].includes(statusOf(each))));
    if (!fatal) return data;
    throw translate({ message: fatal.message, response: { ...response, status: statusOf(fatal) } });
  };
  return { route: `POST ${url}`, parameters, schema, signal, unwrap };
}
