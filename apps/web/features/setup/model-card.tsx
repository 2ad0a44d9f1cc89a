"use client";

import { Autocomplete, Checkbox, Loader, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { createContext, use, useEffect, useRef, useState } from "react";
import type { Data } from "@/server/types.ts";
import { sending, useAction } from "@/ui/index.ts";
import { type Connection, ConnectionCard, Ending, Field, type FieldsProps, useSaving } from "./connection.tsx";
import { fieldIn, ModelSummary, Overrides, RATES, type Tier } from "./model-figures.tsx";

type Providers = Data<"connections.list">["providers"];
type Fields = Connection["fields"];

type Offer = Omit<Providers, "chosen"> & { name: string; chosen: Record<Tier, string> };

const Offered = createContext<Offer>({
  name: "",
  presets: [],
  containerNote: undefined,
  chosen: { strong: "", fast: "" },
});

const SERVERS = {
  strong: ["STRONG_PROVIDER", "BASE_URL", "API_KEY"],
  fast: ["FAST_PROVIDER", "FAST_BASE_URL", "FAST_API_KEY"],
} as const;

/** For the first server, or for the second. */
export function ModelCard({ connection, providers }: { connection: Connection; providers: Providers }) {
  const { name, version } = connection;
  const isFirst = name === "model";
  const summary = <ModelSummary key={version} connection={connection} hasFigures={isFirst} />;
  return (
    <Offered value={{ ...providers, name, chosen: providers.chosen[isFirst ? "first" : "fallback"] }}>
      <ConnectionCard connection={connection} summary={summary} Form={ModelForm} />
    </Offered>
  );
}

/** A field that is not on show is sent blank, and its saved key is forgotten. */
function typedIn(element: HTMLFormElement, fields: Fields) {
  const form = new FormData(element);
  const text = (name: string) => (form.get(name) as string | null) ?? "";
  const gone = fields.filter(({ setting, isSecret }) => isSecret && !form.has(setting)).map(({ setting }) => setting);
  const ratesOf = (tier: Tier) => Object.fromEntries(Object.keys(RATES).map((key) => [key, text(`${tier}.${key}`)]));
  return {
    values: Object.fromEntries(fields.map(({ setting }) => [setting, text(setting)])),
    forget: [...(form.getAll("forget") as string[]), ...gone],
    prices: { strong: ratesOf("strong"), fast: ratesOf("fast") },
  };
}

function ModelForm(props: FieldsProps) {
  // A server, its key and its models go together, so none of them follows what another admin saves.
  const [{ fields }] = useState(props.connection);
  const { send, ...saving } = useSaving(props, "Theirs are shown above. Save again to put yours in their place.");
  const ownServer = fieldIn(fields, "FAST_BASE_URL");
  const [isApart, setApart] = useState(ownServer.value !== "");
  return (
    <form method="post" onSubmit={sending((form) => send(typedIn(form, fields)))}>
      <Stack gap="sm">
        <Server tier="strong" fields={fields} />
        <Model tier="strong" fields={fields} />
        {!ownServer.isFixed && (
          <Checkbox
            mt="xs"
            label="Use another provider for quick answers"
            checked={isApart}
            onChange={(event) => setApart(event.currentTarget.checked)}
          />
        )}
        {isApart && <Server tier="fast" fields={fields} />}
        <Model tier="fast" fields={fields} />
        <Ending {...props} {...saving} />
      </Stack>
    </form>
  );
}

function Server({ tier, fields }: { tier: Tier; fields: Fields }) {
  const { presets, containerNote, chosen } = use(Offered);
  const [provider, address, key] = [
    fieldIn(fields, SERVERS[tier][0]),
    fieldIn(fields, SERVERS[tier][1]),
    fieldIn(fields, SERVERS[tier][2]),
  ];
  const [name, setName] = useState(chosen[tier]);
  const preset = presets.find((each) => each.name === name);
  const isSame = name === chosen[tier];
  const url = (isSame && address.value) || preset?.baseUrl;
  const isHosted = preset?.baseUrl && !preset.isLocal && url === preset.baseUrl;
  return (
    <>
      <NativeSelect
        name={provider.setting}
        label={provider.label}
        disabled={provider.isFixed}
        description={provider.isFixed && "The environment decides this"}
        data={presets.map((each) => ({ value: each.name, label: each.title }))}
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      {/* Both are emptied with the provider, so that one's key never goes to another. */}
      <Stack gap="sm" key={name}>
        {!isHosted && (
          <TextInput
            name={address.setting}
            label={address.label}
            disabled={address.isFixed}
            description={preset?.isLocal && containerNote}
            defaultValue={url}
            placeholder={preset?.example}
            spellCheck={false}
            autoComplete="off"
          />
        )}
        <Field
          {...key}
          isSet={key.isSet && isSame}
          hint={preset?.needsKey ? undefined : "Only if the server asks for one"}
        />
        {!isSame && <input type="hidden" name="forget" value={key.setting} />}
      </Stack>
    </>
  );
}

/** The server is asked for its list when the field is entered, and for a model's figures when it is picked. */
function Model({ tier, fields }: { tier: Tier; fields: Fields }) {
  const field = fieldIn(fields, `${tier.toUpperCase()}_MODEL`);
  const connection = use(Offered).name;
  const input = useRef<HTMLInputElement>(null);
  const asked = useRef("");
  const [name, setName] = useState(field.value);
  const [found, setFound] = useState<Data<"connections.lookUp">>();
  const { run, isBusy, refusal } = useAction("connections.lookUp", { quiet: true, onDone: setFound });

  async function look(model: string) {
    const { values, forget } = typedIn(input.current?.form as HTMLFormElement, fields);
    const question = { name: connection, tier, forget, values: { ...values, [field.setting]: model } };
    if (asked.current === JSON.stringify(question)) return;
    asked.current = JSON.stringify(question);
    const outcome = await run(question);
    if (!outcome.ok) setFound(undefined);
    if (!outcome.ok || outcome.result.note) asked.current = "";
  }
  const [lookAtSaved] = useState(() => () => void (field.value && look(field.value)));
  useEffect(lookAtSaved, [lookAtSaved]);

  const names = found?.names ?? [];
  return (
    <>
      <Autocomplete
        ref={input}
        name={field.setting}
        label={field.label}
        description={field.hint}
        placeholder="Pick one, or type its name"
        data={names}
        // With one picked, all the others are still on offer.
        filter={names.includes(name) ? ({ options }) => options : undefined}
        value={name}
        onChange={setName}
        onFocus={() => void look(name)}
        onBlur={() => void (name && look(name))}
        onOptionSubmit={(picked) => void look(picked)}
        rightSection={isBusy && <Loader size="xs" aria-label="Asking" />}
        spellCheck={false}
      />
      {(refusal ?? found?.note) && (
        <Text size="xs" c="dimmed" role="status">
          {refusal?.message ?? found?.note}
        </Text>
      )}
      {name && (
        <Overrides
          {...{ tier, fields }}
          found={found?.figures?.model === name.trim() ? found.figures : undefined}
          isSaved={name === field.value}
        />
      )}
    </>
  );
}
