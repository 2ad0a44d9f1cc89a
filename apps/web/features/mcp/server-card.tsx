import { Alert, Text } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { ActionButton, Caption, DataTable, Section, StateBadge } from "@/ui/index.ts";
import { RulesDialog } from "./rules.tsx";
import { ServerDialog } from "./server-dialog.tsx";
import { SignInButton } from "./sign-in.tsx";

type Server = Data<"mcp.list">["servers"][number];
type Props = { server: Server; forms: Data<"mcp.forms"> };

const use = ({ isOffered, onlyReads }: Server["tools"][number]) =>
  isOffered ? (
    <StateBadge state={onlyReads ? "ok" : "pending"}>{onlyReads ? "only reads" : "irreversible"}</StateBadge>
  ) : (
    <StateBadge state="not offered" />
  );

function describe({ server: { name, source, entered, signedInBy }, forms }: Props): string {
  const where = forms.rules[name]?.place?.join(", ");
  return [
    source === "file" && "It is in the file that HEDDLE_MCP_CONFIG names.",
    entered?.header && `Heddle sends it the header ${entered.header}.`,
    signedInBy && `Its calls use the account that ${signedInBy} signed in with.`,
    `It may be used ${where ? `in ${where}` : "wherever neither the public nor guests can read"}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Actions({ server: { name, source, entered, revision, state, tools, signedInBy }, forms }: Props) {
  return (
    <>
      {entered?.signIn === "oauth" && state !== "hidden" && (
        <SignInButton name={name} variant={state === "refused" || !signedInBy ? "filled" : "default"}>
          {state === "not_signed_in" ? "Sign in" : "Sign in again"}
        </SignInButton>
      )}
      {state === "unreachable" && (
        <ActionButton action="mcp.connect" input={{ name }} size="xs">
          Connect now
        </ActionButton>
      )}
      {state !== "hidden" && <RulesDialog {...{ forms, name }} tools={tools.map((tool) => tool.name)} />}
      {source === "console" && state !== "hidden" && (
        <ServerDialog callback={forms.callback} server={{ name, entered, revision }} />
      )}
      {source === "console" && (
        <ActionButton
          action="mcp.remove"
          input={{ name }}
          size="xs"
          color="red"
          confirm={`Sessions lose the tools of ${name}, and Heddle forgets its credentials. Its rules stay in the policy.`}
        >
          Remove
        </ActionButton>
      )}
    </>
  );
}

export function ServerCard(props: Props) {
  const { name, entered, state, fault, failure, tools } = props.server;
  const color = fault ? "red" : state === "not_signed_in" ? "yellow" : undefined;
  const faults = [fault, failure && `The last try to sign in did not work: ${failure}`].filter(Boolean);
  return (
    <Section
      title={name}
      badge={<StateBadge {...{ state, color }} />}
      description={entered?.url}
      actions={<Actions {...props} />}
    >
      <Text c="dimmed">{describe(props)}</Text>
      {faults.length > 0 && (
        <Alert color="red" style={{ whiteSpace: "pre-wrap" }}>
          {faults.join("\n")}
        </Alert>
      )}
      {state === "connected" && tools.length === 0 && <Text>It has no tools.</Text>}
      <DataTable
        rows={tools}
        columns={[
          {
            title: "Tool",
            render: (tool) => (
              <>
                <Text fw={500}>{tool.name}</Text>
                <Caption>{tool.description}</Caption>
              </>
            ),
          },
          {
            title: "Roles that have it",
            fit: true,
            wide: true,
            render: ({ roles, isOffered }) => (isOffered && roles.join(", ")) || "None",
          },
          { title: "Counts as", fit: true, render: use },
        ]}
      />
    </Section>
  );
}
