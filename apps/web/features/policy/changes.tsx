import { Alert, Button, Group, List, Stack, Text } from "@mantine/core";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { Outcome } from "@/server/types.ts";
import { Diff, Section, useAction } from "@/ui/index.ts";
import type { Problem } from "../../../../policies/document.ts";
import { type Draft, diffOf } from "./use-draft.ts";

type Merge = "policy.merge" | "roles.merge";

const bringIntoSight = (notice: HTMLElement | null) => {
  notice?.focus({ preventScroll: true });
  notice?.scrollIntoView({ block: "center" });
};

function Conflict({ draft, merge }: { draft: Draft; merge: Merge }) {
  const { latest, base, source, rebase } = draft;
  const [found, setFound] = useState<{ mine: string; both: string | false }>();
  const [{ run }] = useState(useAction(merge, { quiet: true }));
  useEffect(() => {
    const ask = async () => {
      const outcome = await run({ base: base.source, mine: source, theirs: latest.source });
      if (outcome.ok) setFound({ mine: source, ...outcome.result });
    };
    const timer = setTimeout(() => void ask(), 250);
    return () => clearTimeout(timer);
  }, [run, base.source, source, latest.source]);
  const both = found?.mine === source ? found.both : undefined;
  return (
    <Alert
      ref={bringIntoSight}
      tabIndex={-1}
      color="yellow"
      title={`${latest.author} saved version ${latest.version} while you were editing`}
    >
      <Stack gap="xs">
        <Text>Your text is still here. This is what changed since you began:</Text>
        <Diff maxHeight={220}>{diffOf(base.source, latest.source)}</Diff>
        {both === false && <Text>It touches the same lines as yours. Copy over what you want of it, then go on.</Text>}
        <Group gap="xs">
          {both !== false && (
            <Button size="xs" loading={both === undefined} onClick={() => both && rebase(both)}>
              Keep both
            </Button>
          )}
          <Button size="xs" variant="default" onClick={() => rebase(source)}>
            Go on with mine alone
          </Button>
        </Group>
      </Stack>
    </Alert>
  );
}

type Props = {
  draft: Draft;
  problems: Problem[];
  idle: string;
  merge: Merge;
  save: () => Promise<Outcome>;
  children?: ReactNode;
};

/** What a draft would change, and the way to save it. */
export function Changes({ draft, problems, idle, merge, save, children }: Props) {
  const { base, source, isChanged, isBehind, discard } = draft;
  const diff = useMemo(() => diffOf(base.source, source), [base.source, source]);
  const [isBusy, setBusy] = useState(false);
  const [refused, setRefused] = useState<{ source: string; message: string }>();

  async function send() {
    setBusy(true);
    const outcome = await save();
    setBusy(false);
    // A conflict brings the other admin's version, and with it the choice of what to keep.
    if (!outcome.ok && outcome.kind !== "conflict") setRefused({ source, message: outcome.message });
  }

  return (
    <Section title={isChanged ? "Unsaved changes" : "No changes"} description={isChanged ? undefined : idle}>
      {isBehind && <Conflict key={draft.latest.version} {...{ draft, merge }} />}
      {problems.length > 0 && (
        <Alert color="red" title="Mend this before saving">
          <List size="sm" listStyleType="none" spacing={4} p={0}>
            {problems.map(({ line, column, message }) => (
              <List.Item key={`${line} ${column} ${message}`}>
                Line {line}: {message}
              </List.Item>
            ))}
          </List>
        </Alert>
      )}
      {isChanged && (
        <>
          <Diff maxHeight={260}>{diff}</Diff>
          {children}
          {refused?.source === source && problems.length === 0 && <Alert color="red">{refused.message}</Alert>}
          <Group gap="xs">
            <Button loading={isBusy} disabled={isBehind || problems.length > 0} onClick={() => void send()}>
              Save as version {draft.latest.version + 1}
            </Button>
            <Button variant="default" onClick={discard}>
              Discard
            </Button>
          </Group>
        </>
      )}
    </Section>
  );
}

type LayoutProps = { isChanged: boolean; side: ReactNode; children: ReactNode };

/** An editor with its changes, which stay in sight on a wide screen and are a tap away on a narrow one. */
export function EditorLayout({ isChanged, side, children }: LayoutProps) {
  return (
    <Group align="flex-start">
      <Stack flex="3 1 30rem" miw={0}>
        {children}
        {isChanged && (
          <Button component="a" href="#changes" hiddenFrom="lg" pos="sticky" bottom={12} style={{ zIndex: 2 }}>
            Review the changes
          </Button>
        )}
      </Stack>
      <Stack
        id="changes"
        flex="2 1 20rem"
        miw={0}
        pos="sticky"
        top={68}
        mah="calc(100dvh - 84px)"
        style={{ overflowY: "auto" }}
      >
        {side}
      </Stack>
    </Group>
  );
}
