import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { GraphRefusal } from "./graph.ts";
import { coreGraph } from "./graph-core.ts";
import { discussionGraph } from "./graph-discussions.ts";
import { pullGraph } from "./graph-pulls.ts";
import { searchGraph } from "./graph-search.ts";
import type { Call } from "./read-routes.ts";
import { releaseGraph } from "./releases.ts";
import type { Reply } from "./server.ts";

const GRAPHS = [
  coreGraph,
  pullGraph,
  searchGraph,
  discussionGraph,
  releaseGraph,
  // One a line, each with a file of its own.
];

const require = createRequire(import.meta.url);

/** Built when first needed, since most test files never ask. */
function load() {
  const graphql = require("graphql");
  // GitHub's ids have outgrown the 32 bits of an Int, and it gives them all the same.
  graphql.GraphQLInt.serialize = (value) => value;
  const path = new URL("../../../node_modules/@octokit/graphql-schema/schema.graphql", import.meta.url);
  return {
    ...graphql,
    schema: graphql.buildSchema(readFileSync(path, "utf8"), { assumeValid: true, noLocation: true }),
  };
}
let loaded;

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function fieldResolver(source, args, call, { parentType, fieldName }) {
  for (const { name } of [parentType, ...parentType.getInterfaces()]) {
    const resolver = GRAPHS.map(({ resolvers }) => resolvers[name]?.[fieldName]).find(Boolean);
    if (resolver) return resolver(source, args, call);
  }
  const value = source?.[fieldName] ?? source?.[snakeCase(fieldName)];
  return typeof value === "function" ? value.call(source, args, call) : value;
}

const typeResolver = (source) => source.__typename ?? GRAPHS.map(({ typeOf }) => typeOf?.(source)).find(Boolean);

/** Runs a request against GitHub's own schema. One that the schema does not allow fails the test, as does such an answer. */
export function answerGraphql(call: Call): Reply {
  loaded ??= load();
  const { graphqlSync, schema } = loaded;
  const { query: source, variables: variableValues } = call.body;
  const contextValue = { ...call, nodes: () => GRAPHS.flatMap(({ nodes }) => nodes?.(call) ?? []) };
  const { data, errors } = graphqlSync({ schema, source, variableValues, contextValue, fieldResolver, typeResolver });
  const told = errors?.map(({ message, path, originalError }) => {
    if (originalError instanceof GraphRefusal) return { type: originalError.type, path, message };
    call.github.faults.push(`GraphQL: ${path ? `${path.join(".")}: ${message}` : message}`);
    return { message, extensions: { code: "invalid" } };
  });
  return { body: { data, errors: told } };
}
