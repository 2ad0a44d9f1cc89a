import { Group, Text, Textarea } from "@mantine/core";
import { Words } from "@/features/work/words.tsx";
import type { Data } from "@/server/types.ts";
import { ActionButton, ActionForm, Code, IdLink, ResultBadge, Section, StateBadge, Time } from "@/ui/index.ts";

type List = Data<"approvals.list">;
type Approval = List["approvals"][number];

function Asked({ session, createdAt }: Pick<Approval, "session" | "createdAt">) {
  return (
    <Text>
      Asked <Time at={createdAt} />
      {session && (
        <>
          {" "}
          by <IdLink id={session.id}>the {session.role}</IdLink> in{" "}
          <IdLink id={session.thread.id}>{session.thread.name}</IdLink>
        </>
      )}
    </Text>
  );
}

const BUTTONS = {
  approve: { children: "Approve", variant: "filled" },
  always: {
    children: "Always allow here",
    confirm: "This approves it, and adds a grant to the policy for this tool, Role and place.",
  },
  deny: { children: "Deny", color: "red" },
};

export function ApprovalCard({ approval }: { approval: Approval }) {
  const { id, tools, state, result, shown, reason, choices, deciders, decidedBy, expiresAt } = approval;
  return (
    <Section title={tools.join(", ")} badge={<ResultBadge result={result} />} description={<Asked {...approval} />}>
      <Code>{shown}</Code>
      {result.why && <Text c="var(--mantine-color-error)">{result.why}</Text>}
      <Group justify="space-between" gap="xs">
        <Text c="dimmed" flex="1 1 18rem">
          It {state === "pending" ? "needs" : "needed"} an Approval because “{reason}”.{" "}
          {state === "pending" && (
            <>
              It is for {deciders} to decide, and expires <Time at={expiresAt} />.
              {choices.length === 0 && " They can answer it in its Thread."}
            </>
          )}
          {decidedBy && `Decided by ${decidedBy}.`}
        </Text>
        <Group gap="xs">
          {choices.map((choice) => (
            <ActionButton key={choice} action="approvals.decide" input={{ id, choice }} {...BUTTONS[choice]} />
          ))}
        </Group>
      </Group>
    </Section>
  );
}

export function DoubtCard({ doubt }: { doubt: List["doubts"][number] }) {
  const { id, question, holder, ruling, ruledBy, mayAnswer } = doubt;
  const form = (
    <ActionForm
      action="doubts.answer"
      input={{ id, unlessRuled: !ruling }}
      submit={holder ? "Answer" : "Overrule"}
      reset
      beside={
        holder && (
          <ActionButton action="doubts.answer" input={{ id, ruling: null }} type="reset">
            Pass it on
          </ActionButton>
        )
      }
    >
      <Textarea
        name="ruling"
        label="Your ruling"
        description="It is kept for that repository or chat."
        autosize
        minRows={2}
        maxLength={4000}
        required
      />
    </ActionForm>
  );
  return (
    <Section
      title="A question of judgement"
      badge={
        <StateBadge state={holder ? "waiting" : ruling ? "done" : "withdrawn"}>
          {holder ? "waiting" : ruling ? "ruled" : "withdrawn"}
        </StateBadge>
      }
      description={<Asked {...doubt} />}
    >
      <Words of={doubt.session?.id}>{question}</Words>
      {holder && (
        <Text c="dimmed">
          It is with {holder.startsWith("ses_") ? <IdLink id={holder}>a specialist</IdLink> : holder}.
        </Text>
      )}
      {ruling && (
        <div>
          <Text c="dimmed">{ruledBy} ruled:</Text>
          <Words of={doubt.session?.id}>{ruling}</Words>
        </div>
      )}
      {mayAnswer && holder && form}
      {mayAnswer && ruling && (
        <details>
          <summary>Rule otherwise</summary>
          {form}
        </details>
      )}
    </Section>
  );
}
