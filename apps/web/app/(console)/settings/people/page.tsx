import { Group, NativeSelect, Text, TextInput } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { ActionButton, ActionForm, DataTable, Live, Page, Section, StateBadge } from "@/ui/index.ts";

type People = Data<"people.list">;

function changeLevel({ name: account, label, level }: People["holders"][number]) {
  const other = level === "viewer" ? "operator" : "viewer";
  return (
    level !== "admin" && (
      <Group gap={6} justify="flex-end" w={{ base: "min-content", sm: "max-content" }} ml="auto">
        <ActionButton action="people.setLevel" input={{ account, level: other }} size="xs">
          Make {other}
        </ActionButton>
        <ActionButton
          action="people.setLevel"
          input={{ account, level: null }}
          size="xs"
          confirm={`${label} loses this level at once, and their sign-ins and tokens for good.`}
        >
          Remove
        </ActionButton>
      </Group>
    )
  );
}

const rebind = ({ login: account }: People["mismatches"][number]) => (
  <ActionButton
    action="people.rebind"
    input={{ account }}
    size="xs"
    confirm={`The new account gets all that the settings, the policy and this page give to ${account}. The earlier one loses it.`}
  >
    Rebind
  </ActionButton>
);

const unpair = ({ actor: account, state }: People["pairings"][number]) =>
  state !== "waiting" && (
    <ActionButton
      action="people.unpair"
      input={{ account }}
      size="xs"
      confirm={`${account} loses what pairing gave them.`}
    >
      Unpair
    </ActionButton>
  );

const linkedAccounts = (accounts: People["linked"][number]) => (
  <Group gap="xs" style={{ columnGap: 32 }}>
    {accounts.map(({ actor: account, label }) => (
      <Group key={account} gap={6}>
        {label}
        <ActionButton
          action="people.unlink"
          input={{ account }}
          size="compact-xs"
          aria-label={`Unlink ${account}`}
          confirm={`${account} will no longer share rights or DMs with the others. Only its owner can link it again.`}
        >
          Unlink
        </ActionButton>
      </Group>
    ))}
  </Group>
);

export default async function PeoplePage() {
  const { holders, mismatches, pairings, linked, known } = await (await visit()).people.list();
  return (
    <Page
      title="People"
      description="Who may open this console, who is let in by pairing, and whose accounts are one person's."
    >
      <Live />
      {mismatches.length > 0 && (
        <Section
          title="Logins that have changed hands"
          description="Rights stay with the account that they were given to, whatever it is called now. Rebind a login only if its new holder should have them."
        >
          <DataTable
            rows={mismatches}
            rowKey={({ login }) => login}
            columns={[
              { title: "Login", render: ({ login, userId }) => `${login}, now the id ${userId.split(":")[1]}` },
              { title: "Its rights are with", render: ({ ownerLogin }) => ownerLogin ?? "The earlier account" },
              { title: "", fit: true, render: rebind },
            ]}
          />
        </Section>
      )}
      <Section
        title="The console"
        description="Viewers read their own Audiences. Operators read and steer all work, in private chats and DMs too. Admins also configure, and are named in the policy."
      >
        <DataTable
          rows={holders}
          rowKey={({ actor }) => actor}
          columns={[
            {
              title: "Account",
              render: ({ label, level }) => (
                <Group gap={6}>
                  {label}
                  <StateBadge state={level} />
                </Group>
              ),
            },
            { title: "Given by", wide: true, render: ({ source }) => source },
            { title: "", fit: true, render: changeLevel },
          ]}
        />
        <ActionForm action="people.setLevel" submit="Give access" reset>
          <Group gap="xs">
            <TextInput
              name="account"
              label="Account"
              placeholder="Pick by name, or write github:ada"
              list="known"
              autoComplete="off"
              required
              flex="1 1 12rem"
              maw={320}
            />
            <datalist id="known">
              {known.map(({ actor, name }) => (
                <option key={actor} value={actor}>
                  {name}
                </option>
              ))}
            </datalist>
            <NativeSelect name="level" label="Level" data={["viewer", "operator"]} />
          </Group>
        </ActionForm>
      </Section>
      <Section
        title="Pairing"
        description="A stranger who writes to Heddle on Telegram or Discord gets a code. Anyone can take any name there, so have them give you the code."
      >
        <DataTable
          rows={pairings}
          rowKey={({ actor, state }) => actor + state}
          columns={[
            { title: "Account", render: ({ actor, name }) => (name === actor ? actor : `${name} (${actor})`) },
            { title: "State", fit: true, render: ({ state }) => <StateBadge state={state} /> },
            { title: "", fit: true, render: unpair },
          ]}
        />
        <ActionForm action="people.pair" submit="Let them in" reset>
          <TextInput
            name="code"
            label="Pairing code"
            placeholder="HDL-XXXX-XXXX-XXXX"
            autoComplete="off"
            required
            maw={320}
          />
        </ActionForm>
      </Section>
      <Section
        title="Linked accounts"
        description="A person's linked accounts share their rights, and their DMs share one Audience."
      >
        <DataTable
          rows={linked}
          rowKey={([first]) => first?.actor ?? ""}
          columns={[{ title: "Each person's accounts", render: linkedAccounts }]}
          empty={
            <Text c="dimmed">
              Nobody has linked any yet. People do it themselves, by saying “link” to Heddle in a DM.
            </Text>
          }
        />
      </Section>
    </Page>
  );
}
