const text = { type: "string" };
const of = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const doubling = Array.from({ length: 40 }, (_, n) => [
  n,
  of({ a: { $ref: `#/$defs/${n + 1}` }, b: { $ref: `#/$defs/${n + 1}` } }),
]);

/** Tool schemas as MCP servers send them, each of which some provider refuses. */
export const ODD_SCHEMAS = {
  choice_at_root: {
    anyOf: [
      of({ id: { type: "integer" }, by: { const: "id" } }, { required: ["by", "id"] }),
      of({ url: text, by: { const: "url" } }, { required: ["by", "url"] }),
    ],
  },
  all_at_root: {
    type: "object",
    allOf: [of({ a: text }), { $ref: "#/definitions/b" }],
    definitions: { b: of({ b: text }) },
  },
  no_type: {},
  bounds: of({
    count: { type: "integer", exclusiveMinimum: 0, multipleOf: 5 },
    old: { type: "number", minimum: 0, exclusiveMinimum: true },
    long: { type: "string", maxLength: 100_000, pattern: "^(?!-)\\w+$", format: "uri" },
    broken: { type: "string", pattern: "(?P<a>" },
  }),
  nullable: of({
    a: { type: ["string", "null"], description: "A." },
    b: { anyOf: [text, { type: "null" }], default: null },
  }),
  enums: of({
    level: { type: "integer", enum: [1, 2] },
    blank: { enum: ["", "a"] },
    none: { type: "string", enum: [] },
  }),
  lists: of({ any: { type: "array" }, pair: { type: "array", items: [text, { type: "number" }] } }),
  open: of({ labels: { type: "object", additionalProperties: text, propertyNames: text }, anything: true, what: {} }),
  names: of({ $filter: text, "page[size]": { type: "integer" }, type: text }, { required: ["$filter", "gone"] }),
  wrong: of({ a: { type: "str", required: true }, b: "string", c: null }, { required: null }),
  recursive: of({ children: { type: "array", items: { $ref: "#" } }, far: { $ref: "https://example.org/a.json" } }),
  doubling: of({ top: { $ref: "#/$defs/0" } }, { $defs: Object.fromEntries(doubling) }),
};
