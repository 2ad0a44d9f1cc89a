"use client";

import { Button, PasswordInput, Radio, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { ActionForm, Code } from "@/ui/index.ts";
import { Dialog, SMALL } from "../forms/dialog.tsx";
import { SavedInput, useTyped } from "../forms/saved-input.tsx";
import { useSignIn } from "./sign-in.tsx";

type Server = Data<"mcp.list">["servers"][number];
type Entered = Server["entered"];
type Props = { callback: string; server?: Pick<Server, "name" | "entered" | "revision"> };

const SECRET = { autoComplete: "new-password" };
const KEPT = "Blank keeps the stored one";

const HeaderFields = ({ entered }: { entered: Entered }) => (
  <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
    <SavedInput name="header" label="Header" saved={entered?.header ?? "Authorization"} />
    <PasswordInput name="value" label="Token or value" placeholder={entered?.header && KEPT} {...SECRET} />
  </SimpleGrid>
);

/** Most servers need none of these. */
const OAuthFields = ({ entered, callback }: { entered: Entered; callback: string }) => (
  <details open={!!(entered?.clientId ?? entered?.scope ?? entered?.signInServer)}>
    <Text component="summary" c="dimmed" style={{ cursor: "pointer" }}>
      A client of your own, scopes, or a private sign-in server
    </Text>
    <Stack gap="sm" mt="sm">
      <Text c="dimmed">Where Heddle cannot register itself, register it by hand with this redirect address:</Text>
      <Code>{callback}</Code>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <SavedInput name="clientId" label="Client id" saved={entered?.clientId} autoComplete="off" />
        <PasswordInput name="clientSecret" label="Client secret" placeholder={entered?.clientId && KEPT} {...SECRET} />
      </SimpleGrid>
      <SavedInput name="scope" label="Scopes" placeholder="Those that it asks for" saved={entered?.scope} />
      <SavedInput
        name="signInServer"
        label="Sign-in server"
        description="Only if that is another host on your own network"
        placeholder="https://login.internal"
        saved={entered?.signInServer}
      />
    </Stack>
  </details>
);

function ServerForm({ server, callback, onSaved, onClose }: Props & { onSaved: OnSaved; onClose: () => void }) {
  const { name, entered } = server ?? {};
  const { value: signIn, onChange: setSignIn } = useTyped(entered?.signIn ?? "oauth");
  return (
    <ActionForm
      action="mcp.save"
      input={name ? { name } : { isNew: true }}
      base={server?.revision}
      submit={name ? "Save" : signIn === "oauth" ? "Add and sign in" : "Add"}
      onDone={(saved) => {
        onClose();
        onSaved(saved);
      }}
      beside={
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
      }
    >
      {!name && (
        <TextInput
          name="name"
          label="Name"
          description="Its tools are named after it"
          placeholder="tracker"
          required
          data-autofocus
        />
      )}
      <SavedInput name="url" label="Address" placeholder="https://mcp.example.com/mcp" saved={entered?.url} required />
      <Radio.Group name="signIn" label="How Heddle signs in" value={signIn} onChange={setSignIn}>
        <Stack gap="xs" mt={6}>
          <Radio
            value="oauth"
            label="OAuth"
            description="You sign in on its own page. Every call is then made as you."
          />
          <Radio value="header" label="A header" description="Such as a bearer token or an API key." />
          <Radio value="none" label="None" />
        </Stack>
      </Radio.Group>
      {signIn === "header" && <HeaderFields entered={entered} />}
      {signIn === "oauth" && <OAuthFields {...{ entered, callback }} />}
    </ActionForm>
  );
}

type OnSaved = (saved: Data<"mcp.save">) => void;

/** Adds a remote server, or changes one, and goes on to its sign-in if it needs that. */
export function ServerDialog(props: Props) {
  const { signIn } = useSignIn();
  const onSaved: OnSaved = ({ name, needsSignIn }) => void (needsSignIn && signIn(name));
  const look = props.server
    ? { title: `Change ${props.server.name}`, label: "Change", button: SMALL }
    : { title: "Add a server" };
  return <Dialog {...look}>{(close) => <ServerForm {...props} onSaved={onSaved} onClose={close} />}</Dialog>;
}
