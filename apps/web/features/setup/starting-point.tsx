"use client";

import { Alert, Button, Checkbox, Radio, RadioGroup, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Data, Input } from "@/server/types.ts";
import { Section, sending, useAction } from "@/ui/index.ts";

type Policy = Data<"setup.get">["policy"];

const PRESETS: Record<Policy["preset"], [string, string]> = {
  own: ["Your own policy", "Keep it as it is. A preset replaces its rules, grants, spaces, budgets and limits."],
  default: ["A team", "People with write access and Slack's members are trusted. Private places stay apart."],
  "just-me": ["Just me", "Only admins are heard, and your repositories draw on each other."],
  company: ["A company", "Every member of Slack may know of every repository."],
  "public-project": ["A public project", "Strangers get read-only answers and reviews, on a small budget."],
};

export function StartingPoint({ policy }: { policy: Policy }) {
  const offered = Object.entries(PRESETS).filter(([name]) => name !== "own" || policy.preset === "own");
  // What has not been touched follows the policy, whoever saves it meanwhile.
  const [typed, setTyped] = useState<Partial<Input<"setup.choose">>>({});
  const { run, isBusy, refusal } = useAction("setup.choose", { inline: true });
  const type = (change: typeof typed) => setTyped({ ...typed, base: typed.base ?? policy.version, ...change });

  async function save() {
    const outcome = await run({ ...typed, base: typed.base ?? policy.version });
    if (outcome.ok) setTyped({});
    else if (outcome.kind === "conflict") setTyped((now) => ({ ...now, base: undefined }));
  }

  return (
    <Section title="Policy" description="Whom Heddle listens to. All of it can be changed later, under Policies.">
      <form onSubmit={sending(save)}>
        <Stack gap="sm">
          <RadioGroup
            label="Who it is for"
            value={typed.preset ?? policy.preset}
            onChange={(preset) => type({ preset: preset as Policy["preset"] })}
          >
            <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm" mt={6}>
              {offered.map(([name, [label, description]]) => (
                <Radio key={name} value={name} label={label} description={description} />
              ))}
            </SimpleGrid>
          </RadioGroup>
          <TextInput
            label="Admins"
            description="GitHub logins, with commas between. Name yourself, to be heard there and to sign in here."
            placeholder="ada, grace"
            value={typed.admins ?? policy.admins.join(", ")}
            onChange={({ currentTarget }) => type({ admins: currentTarget.value })}
          />
          <Checkbox
            label="Shadow mode, for a safe trial"
            description="Heddle does the work and shows here what it would say, but sends nothing."
            checked={typed.shadow ?? policy.shadow}
            onChange={({ currentTarget }) => type({ shadow: currentTarget.checked })}
          />
          {refusal && <Alert color="red">{refusal.message}</Alert>}
          <div>
            <Button type="submit" loading={isBusy}>
              Save the policy
            </Button>
          </div>
        </Stack>
      </form>
    </Section>
  );
}
