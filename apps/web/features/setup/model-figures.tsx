"use client";

import { SimpleGrid, Stack, Text, TextInput, type TextInputProps } from "@mantine/core";
import { useEffect, useState } from "react";
import type { Data } from "@/server/types.ts";
import { Facts, useAction } from "@/ui/index.ts";
import type { Connection } from "./connection.tsx";

type InForce = NonNullable<Data<"connections.figures">>;
export type Tier = keyof InForce;
type Figures = InForce[Tier];

const SOURCES = {
  setting: "set by an admin",
  policy: "set in the policy",
  server: "from the server",
  catalogue: "from the catalogue",
  default: "a default",
};

const LIMITS = { contextTokens: "CONTEXT_TOKENS", maxOutputTokens: "MAX_OUTPUT_TOKENS" } as const;
export const RATES = {
  input: "Input price",
  output: "Output price",
  cached_input: "Cached input",
  cache_write: "Cache write",
};

/** By its setting's name, less the prefix that says which server it is of. */
export const fieldIn = (fields: Connection["fields"], key: string) =>
  fields.find(
    ({ setting }) => setting.replace(/^(?:OPENAI|HEDDLE(?:_FALLBACK)?)_/, "") === key,
  ) as Connection["fields"][number];

const count = (tokens: number) => tokens.toLocaleString("en");

function Summary({ figures }: { figures: Figures }) {
  const { model, contextTokens, maxOutputTokens, price, sources } = figures;
  return (
    <>
      <Text fw={500}>{model}</Text>
      <Text size="sm">
        Window of {count(contextTokens)} tokens ({SOURCES[sources.contextTokens]}), answers of up to{" "}
        {count(maxOutputTokens)} ({SOURCES[sources.maxOutputTokens]}).
      </Text>
      <Text size="sm">
        {price
          ? `$${price.input} in and $${price.output} out for a million tokens (${SOURCES[sources.price]}).`
          : "No price is known, so only the ceilings in tokens hold."}
      </Text>
    </>
  );
}

/** The models in force, once their servers have been asked. */
export function ModelSummary({ connection, hasFigures }: { connection: Connection; hasFigures: boolean }) {
  const [tiers, setTiers] = useState<InForce>();
  const [{ run }] = useState(useAction("connections.figures", { quiet: true, onDone: setTiers }));
  useEffect(() => void (hasFigures && run()), [hasFigures, run]);
  const valueOf = (key: string) => fieldIn(connection.fields, key).value;
  const [strong, fast] = [valueOf("STRONG_MODEL"), valueOf("FAST_MODEL")];
  const facts = {
    Strong: tiers ? <Summary figures={tiers.strong} /> : strong || fast,
    Fast: tiers ? <Summary figures={tiers.fast} /> : fast || strong,
    Server: valueOf("BASE_URL"),
    "Fast model's server": valueOf("FAST_BASE_URL"),
  };
  return <Facts facts={facts} />;
}

type Props = { tier: Tier; fields: Connection["fields"]; found?: Figures; isSaved: boolean };

/** What Heddle found, each as the placeholder of a field that overrides it. Saved limits go with the saved model. */
export function Overrides({ tier, fields, found, isSaved }: Props) {
  const plain = {
    size: "xs",
    autoComplete: "off",
    inputWrapperOrder: ["label", "input", "description"],
  } satisfies TextInputProps;
  const blank = (source?: keyof typeof SOURCES) => source && `If blank: ${SOURCES[source]}`;
  const price = found?.price;
  return (
    <Stack gap={4}>
      <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }} spacing="xs" verticalSpacing="xs">
        {(Object.keys(LIMITS) as (keyof typeof LIMITS)[]).map((key) => {
          const field = fieldIn(fields, `${tier.toUpperCase()}_${LIMITS[key]}`);
          return (
            <TextInput
              key={`${key} ${isSaved}`}
              {...plain}
              name={field.setting}
              label={field.label}
              disabled={field.isFixed}
              defaultValue={isSaved || field.isFixed ? field.value : ""}
              placeholder={found && count(found[key])}
              description={field.isFixed ? "The environment decides this" : blank(found?.sources[key])}
            />
          );
        })}
        {(Object.keys(RATES) as (keyof typeof RATES)[]).map((key) => (
          <TextInput
            key={key}
            {...plain}
            name={`${tier}.${key}`}
            label={RATES[key]}
            placeholder={price?.[key] === undefined ? undefined : `$${price[key]}`}
            description={price?.[key] === undefined ? undefined : blank(found?.sources.price)}
          />
        ))}
      </SimpleGrid>
      <Text size="xs" c="dimmed">
        Limits are in tokens, and prices in US dollars for a million.
        {found && !price && " No price is known: give one, or 0 and 0 for a model that is free of every budget."}
      </Text>
    </Stack>
  );
}
