import { extname } from "node:path/posix";

/** A `class` holds other definitions. A `value` is a constant, or a type that is all of a piece. */
export type Kind = "function" | "class" | "value";

/** One of ast-grep's rules: https://ast-grep.github.io/reference/rule.html */
type Rule = object;

export type Language = {
  /** As ast-grep knows it. */
  name: string;
  /** The first is one by which ast-grep knows it. */
  endings: string[];
  /** Languages of one family call each other. */
  family?: string;
  /** Each rule finds definitions, and binds `$NAME`. */
  defines: Record<Kind, Rule[]>;
  /** The nodes that are a name. */
  names: Rule;
  imports?: Rule;
};

const anyOf = (kinds: string): Rule => ({ any: kinds.split(/\s+/).map((kind) => ({ kind })) });

const named = (kinds: string, field = "name", ...conditions: Rule[]): Rule => ({
  all: [anyOf(kinds), { has: { field, pattern: "$NAME" } }, ...conditions],
});

const having = (field: string, kinds: string): Rule => ({ has: { field, ...anyOf(kinds) } });
const outside = (kinds: string): Rule => ({ not: { inside: { ...anyOf(kinds), stopBy: "end" } } });

const holdsFunction = having("value", "arrow_function function_expression");

const script = (name: string, endings: string): Language => ({
  name,
  endings: endings.split(" "),
  family: "script",
  defines: {
    function: [
      named(`function_declaration generator_function_declaration function_signature method_definition
        method_signature abstract_method_signature`),
      named("variable_declarator public_field_definition", "name", holdsFunction),
      named("pair", "key", holdsFunction),
    ],
    class: [named("class_declaration abstract_class_declaration")],
    value: [
      named("interface_declaration type_alias_declaration enum_declaration"),
      named("variable_declarator", "name", { not: holdsFunction }, outside("statement_block for_statement")),
    ],
  },
  names: anyOf("identifier property_identifier shorthand_property_identifier type_identifier"),
  imports: anyOf("import_statement export_clause"),
});

const declaring = (kinds: string): Rule => ({
  kind: "function_definition",
  has: {
    kind: "function_declarator",
    stopBy: { kind: "compound_statement" },
    has: {
      ...anyOf(kinds),
      pattern: "$NAME",
      stopBy: { kind: "parameter_list" },
      not: { inside: { kind: "parameter_list" } },
    },
  },
});

const LANGUAGES: Language[] = [
  script("TypeScript", "ts mts cts"),
  script("Tsx", "tsx js jsx mjs cjs"),
  {
    name: "Python",
    endings: ["py", "pyi"],
    defines: {
      function: [named("function_definition")],
      class: [named("class_definition")],
      value: [named("assignment", "left", outside("block"))],
    },
    names: anyOf("identifier"),
    imports: anyOf("import_statement import_from_statement"),
  },
  {
    name: "Go",
    endings: ["go"],
    defines: {
      function: [named("function_declaration method_declaration method_elem")],
      class: [],
      value: [named("type_spec const_spec var_spec", "name", outside("block"))],
    },
    names: anyOf("identifier field_identifier type_identifier"),
  },
  {
    name: "Java",
    endings: ["java"],
    defines: {
      function: [named("method_declaration constructor_declaration")],
      class: [named("class_declaration interface_declaration record_declaration")],
      value: [
        named("enum_declaration"),
        named("variable_declarator", "name", {
          inside: { ...anyOf("field_declaration constant_declaration"), not: { regex: "^(private|protected) " } },
        }),
      ],
    },
    names: anyOf("identifier type_identifier"),
    imports: anyOf("import_declaration"),
  },
  {
    name: "Ruby",
    endings: ["rb", "rake"],
    defines: {
      function: [named("method singleton_method")],
      class: [named("class module")],
      value: [named("assignment", "left", having("left", "constant"))],
    },
    names: anyOf("identifier constant"),
  },
  {
    name: "Rust",
    endings: ["rs"],
    defines: {
      function: [named("function_item function_signature_item macro_definition")],
      class: [named("trait_item")],
      value: [named("struct_item enum_item type_item const_item static_item")],
    },
    names: anyOf("identifier field_identifier type_identifier"),
    imports: anyOf("use_declaration"),
  },
  {
    name: "CSharp",
    endings: ["cs"],
    defines: {
      function: [named("method_declaration constructor_declaration")],
      class: [named("class_declaration interface_declaration record_declaration struct_declaration")],
      value: [named("enum_declaration")],
    },
    names: anyOf("identifier"),
    imports: anyOf("using_directive"),
  },
  {
    name: "Php",
    endings: ["php"],
    defines: {
      function: [named("function_definition method_declaration")],
      class: [named("class_declaration interface_declaration trait_declaration")],
      value: [named("enum_declaration")],
    },
    names: anyOf("name"),
    imports: anyOf("namespace_use_declaration"),
  },
  {
    name: "Cpp",
    endings: ["cpp", "c", "h", "cc", "cxx", "hpp"],
    defines: {
      function: [declaring("identifier field_identifier")],
      class: [named("class_specifier", "name", having("body", "field_declaration_list"))],
      value: [
        named("struct_specifier enum_specifier", "name", having("body", "field_declaration_list enumerator_list")),
        named("preproc_def preproc_function_def"),
      ],
    },
    names: anyOf("identifier field_identifier type_identifier"),
  },
];

export const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find(({ endings }) => endings.includes(extname(path).slice(1)));

export function familyOf(path: string): string | undefined {
  const language = languageOf(path);
  return language?.family ?? language?.name;
}
