import { ActionIcon, Box, Group, Text } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconTrash } from "@tabler/icons-react";
import { Section } from "@/ui/index.ts";
import { FormDialog, SMALL } from "../forms/dialog.tsx";
import { isValues, type Values } from "../forms/values.ts";
import type { ChangeList } from "./choices.tsx";
import type { List } from "./lists.ts";

type Props = { list: List; given: unknown; errorAt: (path: string) => string | undefined; changeList: ChangeList };

const ROW = { borderTop: "1px solid var(--mantine-color-default-border)" };

/** One of the policy's ordered lists. A new entry goes first, since the first that fits decides. */
export function ListSection({ list, given, errorAt, changeList }: Props) {
  const { key, title, description, noun, fields, fresh, describe } = list;
  const items: unknown[] = Array.isArray(given) ? given : [];
  // An open dialog stays with its entry when one above it goes.
  const names = items.map((item) => describe(isValues(item) ? item : {})[0]);
  const keys = names.map((name, index) => (names.indexOf(name) === index ? `entry ${name}` : index));
  const form = { fields, button: SMALL, submit: "Put in the draft" };
  /** An entry is known by what it says, since its position may have changed. One that has gone stays gone. */
  const changeAt = (index: number, edit: (now: unknown[], at: number) => unknown[]) =>
    changeList(key, (now) => {
      const isIt = (each: unknown) => JSON.stringify(each) === JSON.stringify(items[index]);
      const at = isIt(now[index]) ? index : now.findIndex(isIt);
      return at < 0 ? now : edit(now, at);
    });
  const move = (index: number, by: number) =>
    changeAt(index, (now, at) => now.toSpliced(at, 1).toSpliced(Math.max(at + by, 0), 0, now[at]));
  const order = fields.map((field) => field.key.split(".")[0]);
  const ordered = (values: Values) =>
    Object.fromEntries(Object.entries(values).sort(([one], [other]) => order.indexOf(one) - order.indexOf(other)));
  const add = (values: Values) => changeList(key, (now) => [ordered(values), ...now]);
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
          <Group key={keys[index]} gap="xs" pt="sm" style={ROW}>
            <Box flex="1 1 14rem" miw={0}>
              <Text fw={600}>{name}</Text>
              <Text c="dimmed">{sentence}</Text>
              {error && <Text c="red">{error}</Text>}
            </Box>
            <Group gap={2}>
              {index > 0 && (
                <ActionIcon {...tool(`Move ${name} up`, () => move(index, -1))}>
                  <IconArrowUp size={16} />
                </ActionIcon>
              )}
              {index < items.length - 1 && (
                <ActionIcon {...tool(`Move ${name} down`, () => move(index, 1))}>
                  <IconArrowDown size={16} />
                </ActionIcon>
              )}
              <ActionIcon mr={6} {...tool(`Remove ${name}`, () => changeAt(index, (now, at) => now.toSpliced(at, 1)))}>
                <IconTrash size={16} />
              </ActionIcon>
              <FormDialog
                {...form}
                title={`Edit ${name}`}
                label="Edit"
                initial={values}
                onSubmit={(next) => changeAt(index, (now, at) => now.with(at, next))}
              />
            </Group>
          </Group>
        );
      })}
    </Section>
  );
}
