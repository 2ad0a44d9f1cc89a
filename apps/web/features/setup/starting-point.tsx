import { Checkbox, Radio, RadioGroup, SimpleGrid, TextInput } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { ActionForm, Section } from "@/ui/index.ts";

type Policy = Data<"setup.get">["policy"];

const PRESETS: Record<Policy["preset"], [string, string]> = {
  own: ["Your own policy", "Keep it as it is. A preset replaces it, and History has the old one."],
  default: ["A team", "People with write access and Slack's members are trusted. Private places stay apart."],
  "just-me": ["Just me", "Only admins are heard, and your repositories draw on each other."],
  company: ["A company", "Every member of Slack may know of every repository."],
  "public-project": ["A public project", "Strangers get read-only answers and reviews, on a small budget."],
};

export function StartingPoint({ policy }: { policy: Policy }) {
  const offered = Object.entries(PRESETS).filter(([name]) => name !== "own" || policy.preset === "own");
  return (
    <Section title="Policy" description="Whom Heddle listens to. All of it can be changed later, under Policies.">
      <ActionForm key={policy.version} action="setup.choose" input={{ base: policy.version }} submit="Save the policy">
        <RadioGroup name="preset" label="Who it is for" defaultValue={policy.preset}>
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm" mt={6}>
            {offered.map(([name, [label, description]]) => (
              <Radio key={name} value={name} label={label} description={description} />
            ))}
          </SimpleGrid>
        </RadioGroup>
        <TextInput
          name="admins"
          label="Admins"
          description="GitHub logins, with commas between. Name yourself, to be heard there and to sign in here."
          placeholder="ada, grace"
          defaultValue={policy.admins.join(", ")}
        />
        <Checkbox
          name="shadow"
          label="Shadow mode, for a safe trial"
          description="Heddle does the work and shows here what it would say, but sends nothing."
          defaultChecked={policy.shadow}
        />
      </ActionForm>
    </Section>
  );
}
