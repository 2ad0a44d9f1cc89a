"use client";

import { BarChart, LineChart } from "@mantine/charts";
import { Box, ColorSwatch, Group, Paper, SimpleGrid, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import type { Data } from "@/server/types.ts";
import { counted, dollars, duration, tokens } from "@/ui/figures.ts";
import { Caption } from "@/ui/index.ts";

type Series = { name: string; label: string; color: string }[];

const WORK = [
  { name: "turns", label: "Router Turns", color: "indigo.3" },
  { name: "sessions", label: "Sessions", color: "indigo.7" },
  { name: "failed", label: "Failed Sessions", color: "red.6" },
];
const REPLY = [
  { name: "medianSeconds", label: "Median", color: "indigo.6" },
  { name: "slowSeconds", label: "90th percentile", color: "gray.5" },
];

const dayName = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

const seconds = (value: number) =>
  value < 120 ? `${Number(value.toPrecision(3))} s` : `${Number((value / 60).toFixed(1))} min`;

type CardProps = { title: string; figure: string; note: string; series: Series; children: ReactNode };

function Card({ title, figure, note, series, children }: CardProps) {
  return (
    <Paper component="section" withBorder p="md" miw={0} display="flex" style={{ flexDirection: "column" }}>
      <Title order={2}>{title}</Title>
      <Box mb="sm">
        <Text fz="1.5rem" fw={600}>
          {figure}
        </Text>
        <Caption>{note}</Caption>
      </Box>
      <Box mt="auto">{children}</Box>
      <Group gap="sm" mt={4} style={{ rowGap: 0 }}>
        {series.map(({ label, color }) => (
          <Group key={label} gap={4} c="dimmed" fz="xs">
            <ColorSwatch size={8} withShadow={false} color={`var(--mantine-color-${color.replace(".", "-")})`} />
            {label}
          </Group>
        ))}
      </Group>
    </Paper>
  );
}

export function Charts({ days, dayCeiling }: Pick<Data<"overview.get">, "days" | "dayCeiling">) {
  const today = days.at(-1);
  if (!today) return null;
  const data = days.map((day) => ({ ...day, day: dayName.format(new Date(day.day)) }));
  const shared = { data, dataKey: "day", h: 150, tickLine: "none", xAxisProps: { minTickGap: 24 } } as const;
  const yAxisProps = { width: 60, tickCount: 3 };
  const isPriced = days.some(({ usd }) => usd > 0) && !days.some(({ hasUnpriced }) => hasUnpriced);
  const spend = [{ name: isPriced ? "usd" : "tokens", label: isPriced ? "US dollars" : "Tokens", color: "indigo.6" }];
  const ceiling = isPriced ? dayCeiling?.usd && dollars(dayCeiling.usd) : dayCeiling && tokens(dayCeiling.tokens);
  const median = today.medianSeconds;
  const unanswered = today.requests - today.answered;
  const leftOut = unanswered > 0 ? `, leaving out ${unanswered.toLocaleString("en")} with none` : "";
  return (
    <SimpleGrid cols={{ base: 1, md: 3 }}>
      <Card
        title="Work"
        figure={(today.turns + today.sessions + today.failed).toLocaleString("en")}
        note="Turns and Sessions today, in UTC"
        series={WORK}
      >
        <BarChart {...shared} type="stacked" series={WORK} yAxisProps={{ ...yAxisProps, allowDecimals: false }} />
      </Card>
      <Card
        title="Reply time"
        figure={median === null ? "–" : duration(median * 1000)}
        note={
          median === null
            ? "no request answered today"
            : `median of ${counted(today.answered, "request")} today, until a reply arrived${leftOut}`
        }
        series={REPLY}
      >
        <LineChart
          {...shared}
          series={REPLY}
          curveType="linear"
          valueFormatter={seconds}
          yAxisProps={yAxisProps}
          dotProps={{ r: 2 }}
        />
      </Card>
      <Card
        title="Spend"
        figure={isPriced ? dollars(today.usd) : `${tokens(today.tokens)} tokens`}
        note={ceiling ? `of ${ceiling} today` : "today"}
        series={spend}
      >
        <BarChart {...shared} series={spend} valueFormatter={isPriced ? dollars : tokens} yAxisProps={yAxisProps} />
      </Card>
    </SimpleGrid>
  );
}
