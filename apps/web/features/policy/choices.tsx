import { Button, Group, Text } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useState } from "react";
import type { Data } from "@/server/types.ts";
import { Section, TextLink } from "@/ui/index.ts";
import { FormDialog, type Sent, SMALL } from "../forms/dialog.tsx";
import { FieldInput, FieldRows } from "../forms/field-input.tsx";
import { type Field, isNumber, isValues, listOf, settled, textOf, type Values, valueAt } from "../forms/values.ts";
import { ListSection } from "./list-section.tsx";
import { listsOf } from "./lists.ts";
import { QUIET_HOURS, SECTIONS } from "./sections.ts";

/** Changes the draft. With no value, what is at the path is taken out. */
export type Change = (path: (string | number)[], value?: unknown) => Promise<Sent>;

/** Changes a list as the draft has it by then, which on a slow link is not yet as the page shows it. */
export type ChangeList = (key: string, edit: (items: unknown[]) => unknown[]) => Promise<Sent>;

type ChoiceProps = { field: Field; given: unknown; usual: unknown; error?: string; change: Change };

/** A choice that is put back to its default leaves the YAML. */
function Choice({ field, given, usual, error, change }: ChoiceProps) {
  const [typed, setTyped] = useState<unknown>();
  const isTyped = isNumber(field.kind) || ["text", "long"].includes(field.kind);
  const [isUnsent, setUnsent] = useState(false);
  async function commit(value: unknown) {
    const { ok } = await change(field.key.split("."), value === usual && !isTyped ? undefined : settled(field, value));
    setUnsent(!ok);
    return ok;
  }
  const finish = (value: unknown) =>
    void commit(value).then((ok) => ok && setTyped((now: unknown) => (now === value ? undefined : now)));
  const later = useDebouncedCallback((value: unknown) => void commit(value), 400);
  const placeholder = typeof usual === "number" ? `${usual}, by default` : field.placeholder;
  return (
    <FieldInput
      field={{ ...field, placeholder }}
      value={typed ?? given ?? (isTyped ? undefined : usual)}
      error={isUnsent ? "This is not in the draft yet. Go into the field and out again to try once more." : error}
      onChange={(value) => {
        setTyped(value);
        (isTyped ? later : finish)(value);
      }}
      onBlur={() => {
        later.cancel();
        if ((isTyped || isUnsent) && typed !== undefined) finish(typed);
      }}
    />
  );
}

function QuietHours({ hours, change }: { hours?: Values; change: Change }) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const where = listOf(hours?.place).join(", ");
  return (
    <Section title="Quiet hours" description="What nobody asked for waits until they end. Answers never wait.">
      <Group gap="xs">
        <Text flex="1 1 12rem">
          {hours
            ? `From ${textOf(hours.from)} to ${textOf(hours.to)}, ${textOf(hours.time_zone)}${where && `, in ${where}`}.`
            : "There are none."}
        </Text>
        <FormDialog
          title={hours ? "Change the hours" : "Set quiet hours"}
          button={SMALL}
          fields={QUIET_HOURS}
          initial={hours ?? { from: "22:00", to: "07:00", time_zone: zone }}
          submit="Put in the draft"
          onSubmit={(values) => change(["quiet_hours"], values)}
        />
        {hours && (
          <Button {...SMALL} onClick={() => void change(["quiet_hours"])}>
            Turn off
          </Button>
        )}
      </Group>
    </Section>
  );
}

type Props = {
  policy: Data<"policy.get">;
  written: Values;
  problems: { message: string }[];
  change: Change;
  changeList: ChangeList;
};

export function Choices({ policy, written, problems, change, changeList }: Props) {
  /** A problem's message begins with the path of its value. */
  const errorAt = (path: string) =>
    problems
      .find(({ message }) => message.startsWith(path) && /^[:.[]/.test(message.slice(path.length)))
      ?.message.slice(path.length)
      .replace(/^(?:\[\d+\])?[:.] ?/, "");
  return (
    <>
      {listsOf(policy).map((list) => (
        <ListSection key={list.key} {...{ list, errorAt, changeList }} given={written[list.key]} />
      ))}
      {SECTIONS.map(({ fields, ...heading }) => (
        <Section key={heading.title} {...heading}>
          <FieldRows>
            {fields.map((field) => (
              <Choice
                key={field.key}
                {...{ field, change }}
                given={valueAt(written, field.key)}
                usual={valueAt(policy.defaults, field.key)}
                error={errorAt(field.key)}
              />
            ))}
          </FieldRows>
        </Section>
      ))}
      <QuietHours hours={isValues(written.quiet_hours) ? written.quiet_hours : undefined} change={change} />
      <Text c="dimmed">
        <TextLink href="/settings/budgets">Budgets</TextLink>, <TextLink href="/settings/spaces">spaces</TextLink> and{" "}
        <TextLink href="/settings/mcp">MCP servers</TextLink> have pages of their own. The rest is under YAML.
      </Text>
    </>
  );
}
