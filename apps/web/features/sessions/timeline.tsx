import { Group, Text } from "@mantine/core";
import { IconMessage, IconPoint, IconSparkles, IconTool } from "@tabler/icons-react";
import { dollars, duration, tokens } from "@/ui/figures.ts";
import { Caption, IdLink, Link, Section, StateBadge } from "@/ui/index.ts";
import { type Entry, WholeStep } from "./step.tsx";
import classes from "./timeline.module.css";

const ICONS = { input: IconMessage, model: IconSparkles, tool: IconTool, note: IconPoint };

const AWAITED: Record<string, string> = {
  ses: "Open the child Session",
  apr: "Open the Approval",
  dbt: "Open the doubt",
};

/** A day's wait for a person would otherwise leave every bar a sliver. */
const MAX_GAP_MS = 30_000;

/** Where each Step's bar begins and how long it is, as shares of the whole. */
function barsOf(entries: Entry[]) {
  const first = entries[0]?.at.getTime() ?? 0;
  let [skipped, lastEnd] = [0, first];
  const spans = entries.map(({ at, durationMs = 0 }) => {
    skipped += Math.max(at.getTime() - lastEnd - MAX_GAP_MS, 0);
    lastEnd = Math.max(lastEnd, at.getTime() + durationMs);
    return { start: Math.max(at.getTime() - first - skipped, 0), durationMs };
  });
  const share = (ms: number) => `${(97 * ms) / (lastEnd - first - skipped || 1)}%`;
  return spans.map(({ start, durationMs }) => ({ marginLeft: share(start), width: share(durationMs) }));
}

function Line({ entry, bar }: { entry: Entry; bar?: object }) {
  const { kind, title, state, gist, result, cost, durationMs, at } = entry;
  const Icon = ICONS[kind];
  return (
    <>
      <Icon size={16} aria-hidden />
      <div>
        <Group gap="xs">
          <Text
            component="span"
            fw={kind === "note" ? 400 : 600}
            ff={kind === "tool" ? "monospace" : undefined}
            fz={kind === "tool" ? "0.8rem" : undefined}
          >
            {title}
          </Text>
          {cost && (
            <Text component="span" c="dimmed" fz="xs">
              {cost.model}
            </Text>
          )}
          {entry.isFallback && <StateBadge state="second server" color="yellow" />}
          {state !== "done" && <StateBadge state={state} />}
        </Group>
        {gist && !entry.whole && (
          <Text c="dimmed" lineClamp={title === "Instructions" ? 1 : 2} style={{ overflowWrap: "anywhere" }}>
            {gist}
          </Text>
        )}
        {result && !entry.whole && (
          <Caption lineClamp={1} style={{ overflowWrap: "anywhere" }}>
            →&nbsp;{result}
          </Caption>
        )}
      </div>
      <Text component="div" c="dimmed" fz="xs" ta="right" mt={2} title={at.toUTCString()}>
        {durationMs !== undefined && <div>{duration(durationMs)}</div>}
        {cost && (cost.usd === null ? `${tokens(cost.inputTokens + cost.outputTokens)} tokens` : dollars(cost.usd))}
      </Text>
      <div className={classes.track} aria-hidden>
        <span data-kind={kind} data-state={state} style={bar} />
      </div>
    </>
  );
}

type Props = { title: string; path: string; entries: Entry[]; isInside: boolean };

/** The open Step is in the address, so it can be linked to, and stays open while the page refreshes. */
export function Timeline({ title, path, entries, isInside }: Props) {
  const bars = barsOf(entries);
  const description = isInside
    ? "Open a Step to see all of it. A model call shows its prompt."
    : "Prompts and results can hold words from other Places, so you see only the outline.";
  return (
    <Section title={title} description={entries.length > 0 ? description : "It has taken no Step yet."}>
      <ol className={classes.steps} hidden={entries.length === 0}>
        {entries.map((entry, index) => {
          const { key, whole, awaits = "" } = entry;
          const awaited = AWAITED[awaits.slice(0, 3)];
          const line = <Line entry={entry} bar={bars[index]} />;
          return (
            <li key={key}>
              {entry.mayOpen ? (
                <Link
                  className={classes.line}
                  href={whole ? path : `${path}?step=${key}`}
                  aria-expanded={Boolean(whole)}
                  scroll={false}
                  replace
                >
                  {line}
                </Link>
              ) : (
                <div className={classes.line}>{line}</div>
              )}
              {awaited && (
                <Text component="div" className={classes.under} fz="xs" pt={0}>
                  <IdLink id={awaits}>{awaited}</IdLink>
                </Text>
              )}
              {whole && (
                <div className={classes.under}>
                  <WholeStep entry={entry} whole={whole} />
                </div>
              )}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}
