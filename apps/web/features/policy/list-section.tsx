import { ActionIcon, Box, Group, Text } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconTrash } from "@tabler/icons-react";
import { Section } from "@/ui/index.ts";
import { FormDialog, SMALL } from "../forms/dialog.tsx";
import { isValues, type Values } from "../forms/values.ts";
import type { Change } from "./choices.tsx";
import type { List } from "./lists.ts";

type Props = { list: List; given: unknown; errorAt: (path: string) => string | undefined; change: Change };

const ROW = { borderTop: "1px solid var(--mantine-color-default-border)" };

/** One of the policy's ordered lists. A new entry goes first, since the first that fits decides. */
export function ListSection({ list, given, errorAt, change }: Props) {
  const { key, title, description, noun, fields, fresh, describe } = list;
  const items: unknown[] = Array.isArray(given) ? given : [];
  const form = { fields, button: SMALL, submit: "Put in the draft" };
  const move = (from: number, to: number) => change([key], items.toSpliced(from, 1).toSpliced(to, 0, items[from]));
  const order = fields.map((field) => field.key.split(".")[0]);
  const ordered = (values: Values) =>
    Object.fromEntries(Object.entries(values).sort(([one], [other]) => order.indexOf(one) - order.indexOf(other)));
  const add = (values: Values) => change([key], [ordered(values), ...items]);
  return (
    <Section
      {...{ title, description }}
      actions={<FormDialog {...form} title={`Add a ${noun}`} initial={fresh} onSubmit={add} />}
    >
      {items.map((item, index) => {
        const values = isValues(item) ? item : {};
        const [name, sentence] = describe(values);
        const error = errorAt(`${key}[${index}]`);
        const tool = (label: string, act: () => Promise<unknown>) =>
          ({ "aria-label": label, title: label, variant: "subtle", color: "gray", onClick: () => void act() }) as const;
        return (
          <Group key={index} gap="xs" pt="sm" style={ROW}>
            <Box flex="1 1 14rem" miw={0}>
              <Text fw={600}>{name}</Text>
              <Text c="dimmed">{sentence}</Text>
              {error && <Text c="red">{error}</Text>}
            </Box>
            <Group gap={2}>
              {index > 0 && (
                <ActionIcon {...tool(`Move ${name} up`, () => move(index, index - 1))}>
                  <IconArrowUp size={16} />
                </ActionIcon>
              )}
              {index < items.length - 1 && (
                <ActionIcon {...tool(`Move ${name} down`, () => move(index, index + 1))}>
                  <IconArrowDown size={16} />
                </ActionIcon>
              )}
              <ActionIcon mr={6} {...tool(`Remove ${name}`, () => change([key], items.toSpliced(index, 1)))}>
                <IconTrash size={16} />
              </ActionIcon>
              <FormDialog
                {...form}
                title={`Edit ${name}`}
                label="Edit"
                initial={values}
                onSubmit={(next) => change([key, index], next)}
              />
            </Group>
          </Group>
        );
      })}
    </Section>
  );
}
