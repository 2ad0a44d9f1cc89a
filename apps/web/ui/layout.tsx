import { Box, Flex, Stack, Text, type TextProps } from "@mantine/core";
import { Children, Fragment, type ReactNode } from "react";
import { Facts } from "./facts.tsx";
import { Section } from "./page.tsx";
import quiet from "./quiet.module.css";

type ColumnsProps = { facts: Record<string, ReactNode>; aside?: ReactNode; children: ReactNode };

/** A page's substance, with its particulars beside it where there is room. */
export function Columns({ facts, aside, children }: ColumnsProps) {
  return (
    <Flex gap="md" direction={{ base: "column", md: "row" }} align={{ md: "flex-start" }}>
      <Stack flex={1} miw={0}>
        {children}
      </Stack>
      <Stack w={{ md: 320 }}>
        <Section title="About">
          <Facts facts={facts} />
        </Section>
        {aside}
      </Stack>
    </Flex>
  );
}

export const Caption = (props: TextProps & { children: ReactNode }) => <Text c="dimmed" fz="xs" {...props} />;

/** A line of small print, with a dot between its parts. */
export function Small({ children }: { children: ReactNode }) {
  return (
    <Text component="div" c="dimmed" fz="xs" className={quiet.links}>
      {Children.toArray(children)
        .filter(Boolean)
        .map((part, index) => (
          <Fragment key={index}>
            {index > 0 && " · "}
            {part}
          </Fragment>
        ))}
    </Text>
  );
}

/** A row of a list inside a card. */
export function Item({ before, after, children }: { before?: ReactNode; after?: ReactNode; children: ReactNode }) {
  return (
    <Flex gap="sm" align="flex-start">
      {before}
      <Box flex={1} miw={0} style={{ overflowWrap: "anywhere" }}>
        {children}
      </Box>
      {after}
    </Flex>
  );
}
