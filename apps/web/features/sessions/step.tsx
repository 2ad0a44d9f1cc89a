import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Words } from "@/features/work/words.tsx";
import type { Data } from "@/server/types.ts";
import { counted } from "@/ui/figures.ts";
import { Caption, Code, Copy, Diff, Facts, Small, WithLinks } from "@/ui/index.ts";

export type Entry = Data<"sessions.get">["timeline"]["entries"][number];

type Whole = NonNullable<Entry["whole"]>;

const ROLES = { system: "System", user: "User", assistant: "Assistant", tool: "Tool result" };

function Labelled({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div>
      <Caption fw={600} mb={2}>
        {label}
      </Caption>
      {children}
    </div>
  );
}

function Prompt({ prompt: { messages, tools, isExact, isUnanswered } }: { prompt: NonNullable<Whole["prompt"]> }) {
  const standing = isExact
    ? "Exactly as Heddle wrote it: it matches the digest taken then."
    : isUnanswered
      ? "Made from the Steps so far. This call left no answer, and so no digest to check it against."
      : "Made again from the Steps. It does not match a digest taken when it was sent, so it may differ.";
  return (
    <Stack gap="xs">
      <Group justify="space-between" gap="xs" wrap="nowrap" align="flex-start">
        <div>
          <Text fw={600}>Prompt</Text>
          <Small>{standing}</Small>
        </div>
        <Copy value={JSON.stringify({ messages, tools }, null, 2)}>Copy as JSON</Copy>
      </Group>
      {messages.map(({ role, text, calls, images }, index) => (
        <Labelled key={index} label={ROLES[role]}>
          <Code maxHeight={role === "system" ? 160 : 360}>
            {[text, ...calls.map(({ name, args }) => `${name}(${args})`)].filter(Boolean).join("\n")}
          </Code>
          {images.length > 0 && <Small>{`With ${counted(images.length, "image")}: ${images.join(", ")}`}</Small>}
        </Labelled>
      ))}
      {tools.length > 0 && (
        <details>
          <summary>{counted(tools.length, "tool")} on offer</summary>
          <Code>
            {tools
              .map(({ name, description, parameters }) => `${name}: ${description}\n${JSON.stringify(parameters)}`)
              .join("\n\n")}
          </Code>
        </details>
      )}
    </Stack>
  );
}

export function WholeStep({ entry: { key, kind, cost }, whole }: { entry: Entry; whole: Whole }) {
  const { text, args = [], diff, prompt } = whole;
  const values = args.map(
    ({ name, value }) => [name, value.includes("\n") ? <Code key={name}>{value}</Code> : value] as const,
  );
  return (
    <Stack gap="sm" mt={4}>
      {args.length > 0 && <Facts facts={Object.fromEntries(values)} />}
      {diff && <Diff>{diff}</Diff>}
      {text && kind === "model" && <Words of={key.split(".")[0]}>{text}</Words>}
      {text && kind === "tool" && (
        <Labelled label="Result">
          {/^@@ -\d/m.test(text) ? (
            <Diff>{text}</Diff>
          ) : (
            <Code>
              <WithLinks>{text}</WithLinks>
            </Code>
          )}
        </Labelled>
      )}
      {text && kind !== "model" && kind !== "tool" && <Code>{text}</Code>}
      {cost && (
        <Small>
          {`${counted(cost.inputTokens, "token")} in`}
          {cost.cachedTokens > 0 && `${cost.cachedTokens.toLocaleString("en")} of them cached`}
          {`${cost.outputTokens.toLocaleString("en")} out`}
        </Small>
      )}
      {prompt && <Prompt prompt={prompt} />}
    </Stack>
  );
}
