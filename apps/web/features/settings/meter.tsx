import { Box, Group, Progress, Text } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { dollars, spentDollars, tokens } from "@/ui/figures.ts";
import { Caption } from "@/ui/index.ts";

type Spent = Data<"budgets.get">["total"]["day"];

export const showCeiling = (ceiling: Spent["ceiling"]): string =>
  ceiling
    ? `${ceiling.usd === undefined ? "" : `${dollars(ceiling.usd)} or `}${tokens(ceiling.tokens)} tokens`
    : "no ceiling";

/** Its bar shows whichever of money and tokens is nearer its ceiling. */
function Meter({ label, spent }: { label: string; spent: Spent }) {
  const { ceiling } = spent;
  const share = ceiling && Math.max(spent.tokens / ceiling.tokens || 0, spent.usd / (ceiling.usd ?? Infinity) || 0);
  const percent = ceiling?.tokens === 0 || share === Infinity ? 100 : Math.floor((share ?? 0) * 100);
  return (
    <Box flex="1 1 15rem">
      <Group justify="space-between" gap={0}>
        <Text c="dimmed">{label}</Text>
        <Text>
          <b>{spentDollars(spent)}</b> · {tokens(spent.tokens)} tokens
        </Text>
      </Group>
      {ceiling && (
        <Progress
          value={Math.min(percent, 100)}
          my={4}
          size="sm"
          color={percent >= 100 ? "red" : percent >= 80 ? "orange.6" : undefined}
          aria-label={label}
        />
      )}
      <Caption>
        {ceiling ? `${percent.toLocaleString("en")}% of ${showCeiling(ceiling)}` : "No ceiling"}
        {spent.hasUnpriced && ". Dollars leave out calls that had no price."}
      </Caption>
    </Box>
  );
}

export function Meters({ name, day, month }: { name?: string; day: Spent; month: Spent }) {
  return (
    <Group gap="xs" align="flex-start" style={{ columnGap: 32 }}>
      {name && (
        <Text fw={500} w={{ base: "100%", md: 200 }}>
          {name}
        </Text>
      )}
      <Meter label="Today" spent={day} />
      <Meter label="This month" spent={month} />
    </Group>
  );
}
