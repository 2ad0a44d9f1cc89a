import { Versions } from "@/features/policy/versions.tsx";
import { RoleEditor } from "@/features/roles/editor.tsx";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { counted, tokens } from "@/ui/figures.ts";
import { ActionButton, Code, Diff, Facts, Page, Section, StateBadge, Tabs } from "@/ui/index.ts";

export default async function Role({ params, searchParams }: PageProps<"name">) {
  const [{ name }, { version }] = await Promise.all([params, searchParams]);
  const { latest, chosen, diff, versions, isBuiltIn } = await (await visit()).roles.get({ name, version });
  const { limits, removed } = latest;
  const [edit, history] = [`/roles/${name}`, `/roles/${name}?version=${latest.version}`];
  const isHistory = version !== undefined || removed;
  const tabs = [
    { label: "Edit", href: edit },
    { label: `Versions (${versions.length})`, href: history },
  ];
  const reset = isBuiltIn
    ? {
        children: "Reset to the shipped text",
        confirm: "It will follow upgrades again. Your versions stay in its history.",
      }
    : { children: "Withdraw", color: "red", confirm: `No new Session will run as ${name}. Its versions are kept.` };
  return (
    <Page
      title={name}
      badge={<StateBadge state={removed ? "withdrawn" : `version ${latest.version}`} />}
      description={latest.description}
      actions={
        latest.author !== "heddle" &&
        !removed && <ActionButton action="roles.reset" input={{ name, base: latest.version }} {...reset} />
      }
    >
      {!removed && <Tabs label="Views of this Role" tabs={tabs} current={isHistory ? history : edit} />}
      {isHistory ? (
        <Versions
          versions={versions.map((each) => ({ ...each, note: each.removed ? "withdrawn" : null }))}
          chosen={chosen.version}
          latest={removed ? undefined : latest.version}
          href={`${edit}?version=`}
        >
          {diff && (
            <Section title={`What version ${chosen.version} changed`}>
              <Diff>{diff}</Diff>
            </Section>
          )}
          <Section
            title={`Version ${chosen.version} in full`}
            actions={
              (removed || chosen.source !== latest.source) && (
                <ActionButton
                  action="roles.save"
                  input={{ name, source: chosen.source, base: latest.version }}
                  confirm={`New Sessions will use this text, as version ${latest.version + 1}.`}
                  goTo={edit}
                >
                  Restore this version
                </ActionButton>
              )
            }
          >
            <Code>{chosen.source}</Code>
          </Section>
        </Versions>
      ) : (
        <RoleEditor role={latest}>
          <Section title="In force">
            <Facts
              facts={{
                Model: latest.tier,
                Limits: `${counted(limits.steps, "Step")}, ${tokens(limits.tokens)} tokens, ${counted(limits.minutes, "minute")}`,
                Tools: latest.tools.join(", ") || "None",
                "May start": latest.mayCall.join(", "),
                Upgrades:
                  isBuiltIn &&
                  (latest.author === "heddle" ? "They improve it until you edit it." : "They leave it alone."),
              }}
            />
          </Section>
        </RoleEditor>
      )}
    </Page>
  );
}
