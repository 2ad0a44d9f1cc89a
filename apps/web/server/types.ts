import type { Table } from "../../bot/operations/index.ts";

type Operations = {
  [Name in keyof Table]: {
    [Verb in keyof Table[Name] & string]: { name: `${Name}.${Verb}`; operation: Table[Name][Verb] };
  }[keyof Table[Name] & string];
}[keyof Table];

type Run<Name> = Extract<Operations, { name: Name }>["operation"];

export type ActionName = Extract<Operations, { operation: { kind: "action" } }>["name"];

/** What an operation such as `"sessions.list"` returns. */
export type Data<Name extends Operations["name"]> = Awaited<ReturnType<Run<Name>>>;

export type Input<Name extends Operations["name"]> = NonNullable<Parameters<Run<Name>>[1]>;

export type { Outcome } from "../../bot/console/service.ts";

/** What a page is given, by the names of its path's parameters. */
export type PageProps<Param extends string = never> = {
  params: Promise<Record<Param, string>>;
  searchParams: Promise<Record<string, string | string[] | undefined>>;
};
