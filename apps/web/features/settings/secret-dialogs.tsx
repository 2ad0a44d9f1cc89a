"use client";

import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Input } from "@/server/types.ts";
import { Code, Copy, useAction } from "@/ui/index.ts";
import { FormDialog } from "../forms/dialog.tsx";
import { field } from "../forms/values.ts";

type Made = { name: string; token: string };

type ShownProps = { made: Made; advice: string; command: string; onClose: () => void };

/** The token is only in this browser's memory, so a stray click must not close this. */
function ShownOnce({ made, advice, command, onClose }: ShownProps) {
  return (
    <Modal
      opened
      onClose={onClose}
      title={`The token of ${made.name}`}
      size="lg"
      closeOnClickOutside={false}
      closeOnEscape={false}
    >
      <Stack gap="xs">
        <Text>Keep it now. It is not shown again.</Text>
        <Code>{made.token}</Code>
        <Text c="dimmed">{advice}</Text>
        <Code>{command}</Code>
        <Group gap="xs" justify="flex-end" mt="xs">
          <Copy value={made.token}>Copy the token</Copy>
          <Copy value={command}>Copy the command</Copy>
          <Button size="xs" onClick={onClose}>
            I have kept it
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

const SCOPES = {
  chat: "Talk to Heddle",
  read: "Read settings and records, but no conversation",
  "chat read": "Both of those",
  admin: "Do everything",
};

export function NewToken({ origin }: { origin: string }) {
  const [made, setMade] = useState<Made>();
  const { run } = useAction("tokens.create", { inline: true, onDone: setMade });
  return (
    <>
      <FormDialog
        title="New token"
        submit="Create"
        initial={{ scopes: "chat" }}
        onSubmit={(values) => run({ ...values, scopes: String(values.scopes).split(" ") } as Input<"tokens.create">)}
        fields={[
          field.text("name", "Name", { placeholder: "ci", required: true }),
          field.select("scopes", "It may", { options: SCOPES }),
          field.text("person", "Acts as", {
            placeholder: "Itself",
            help: "Heddle takes its messages as this account's, such as github:ada. It may do only what is chosen above, and all of that.",
          }),
        ]}
      />
      {made && (
        <ShownOnce
          made={made}
          advice={`Send it with each request to ${origin}/api/v1:`}
          command={`curl -H "Authorization: Bearer ${made.token}" ${origin}/api/v1/openapi.json`}
          onClose={() => setMade(undefined)}
        />
      )}
    </>
  );
}

export function NewRunner({ origin }: { origin: string }) {
  const [made, setMade] = useState<Made>();
  const { run } = useAction("runners.add", { inline: true, onDone: setMade });
  return (
    <>
      <FormDialog
        title="Add a Runner"
        submit="Add"
        onSubmit={(values) => run(values as Input<"runners.add">)}
        fields={[
          field.text("name", "Name", { placeholder: "build-box", required: true }),
          field.list("repos", "Repositories that it may serve", {
            placeholder: "acme/*",
            help: "* alone also takes work that has no repository.",
          }),
          field.list("labels", "Labels", {
            placeholder: "gpu",
            help: "The policy can choose Runners by these.",
            half: true,
          }),
          field.text("owner", "Owner", {
            placeholder: "github:ada",
            help: "Who may work in its own folders.",
            half: true,
          }),
        ]}
      />
      {made && (
        <ShownOnce
          made={made}
          advice="Run this on the Runner's machine. It shows here as online once it connects."
          command={`HEDDLE_RUNNER_TOKEN=${made.token} heddle runner --url ${origin}`}
          onClose={() => setMade(undefined)}
        />
      )}
    </>
  );
}
