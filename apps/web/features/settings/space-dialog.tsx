"use client";

import type { Data } from "@/server/types.ts";
import { SMALL } from "../forms/dialog.tsx";
import { type Field, field, listOf, textOf, type Values } from "../forms/values.ts";
import { ChangeDialog } from "../policy/change-dialog.tsx";

type Space = Pick<Data<"spaces.list">["spaces"][number], "name" | "members">;

type Props = { version: number; patterns: string[]; space?: Space; taken?: string[] };

const NAME = field.text("name", "Name", { placeholder: "backend", required: true });

const ONLY = ["team", "restricted"] as const;

export function SpaceDialog({ version, patterns: options, space, taken = [] }: Props) {
  const members = (only?: string) =>
    space?.members.filter(({ visibility }) => visibility === only).map(({ place }) => place);
  const fields: Field[] = [
    field.list("any", "Repositories and chats", {
      options,
      placeholder: "github:acme/*",
      help: "* stands for anything.",
    }),
    field.list("team", "These too, while the whole team can read them", { options, placeholder: "slack:*" }),
    field.list("restricted", "These too, while they are private", { options }),
  ];

  function toEdit(values: Values) {
    const name = textOf(values.name);
    const value = [
      ...listOf(values.any),
      ...ONLY.flatMap((visibility) => listOf(values[visibility]).map((place) => ({ place, visibility }))),
    ];
    if (taken.includes(name)) return `There is already a space named ${name}.`;
    if (value.length === 0) return "Name at least one repository or chat.";
    return { changes: [{ path: ["spaces", name], value }], note: `The space ${name}` };
  }

  return (
    <ChangeDialog
      {...(space
        ? { title: `Edit the space ${space.name}`, label: "Edit", button: SMALL, fields }
        : { title: "New space", fields: [NAME, ...fields] })}
      {...{ version, toEdit }}
      intro="What is said in one of them may then be told in any other."
      initial={{ name: space?.name, any: members(), team: members("team"), restricted: members("restricted") }}
    />
  );
}
