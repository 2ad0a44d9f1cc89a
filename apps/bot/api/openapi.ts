import { z } from "zod";
import { errorSchema } from "./errors.ts";
import type { Route } from "./route.ts";

function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodDate) Object.assign(jsonSchema, { type: "string", format: "date-time" });
      // An answer may gain fields in a later release.
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return converted;
}

const json = (schema: object) => ({ "application/json": { schema } });

function parametersOf(place: string, fields?: z.ZodType) {
  const { properties = {}, required = [] } = fields ? schemaOf(fields, "input") : {};
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: place,
    required: required.includes(name),
    schema,
  }));
}

function operationOf(tag: string, { method, path, scope, summary, returns, status = 200, ...request }: Route) {
  const content = typeof returns === "string" ? { [returns]: {} } : json(schemaOf(returns, "output"));
  return {
    operationId: method.toLowerCase() + path.replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase()),
    tags: [tag],
    summary,
    security: [{ token: [scope] }],
    parameters: [
      ...parametersOf("path", request.params),
      ...parametersOf("query", request.query),
      ...parametersOf("header", request.headers),
    ],
    requestBody: request.body && { required: true, content: json(schemaOf(request.body, "input")) },
    responses: {
      [status]: { description: "Done.", content },
      default: { description: "Not done, and why.", content: json({ $ref: "#/components/schemas/Error" }) },
    },
  };
}

export function openApiOf(groups: Record<string, Route[]>, version: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, routes] of Object.entries(groups)) {
    for (const each of routes) {
      const path = each.path.replace(/:(\w+)/g, "{$1}");
      paths[path] = { ...paths[path], [each.method.toLowerCase()]: operationOf(tag, each) };
    }
  }
  return {
    openapi: "3.1.0",
    info: { title: "Heddle", version },
    servers: [{ url: "/api/v1" }],
    paths,
    components: {
      schemas: { Error: schemaOf(errorSchema, "output") },
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}
