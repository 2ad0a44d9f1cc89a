"use client";

import type { Data } from "@/server/types.ts";
import { SMALL } from "../forms/dialog.tsx";
import { type Field, field, textOf, type Values } from "../forms/values.ts";
import { ChangeDialog } from "../policy/change-dialog.tsx";

type Budgets = Data<"budgets.get">;

const amount = (key: string, label: string, more?: Partial<Field>) =>
  field.decimal(key, label, { half: true, ...more });

const SPANS = { day: "a day", month: "a month", session: "a Session" };

type Props = Pick<Budgets, "version" | "ceilings"> & { kind: keyof Budgets["ceilings"]; name: string };

export function CeilingDialog({ version, ceilings, kind, name }: Props) {
  const spans = kind === "session" ? (["session"] as const) : (["day", "month"] as const);
  const none = { placeholder: "No ceiling", half: true };
  const initial: Values = kind === "session" ? { session: ceilings.session } : ceilings[kind];
  return (
    <ChangeDialog
      title={`Edit the budget for ${name}`}
      label="Edit"
      button={SMALL}
      version={version}
      intro="Work stops at whichever comes first. A ceiling in dollars needs one in tokens too, and a price for each model."
      fields={spans.flatMap((span) => [
        field.dollars(`${span}.usd`, `Dollars ${SPANS[span]}`, none),
        field.whole(`${span}.tokens`, `Tokens ${SPANS[span]}`, none),
      ])}
      initial={initial}
      toEdit={(values) => ({
        changes: spans
          .filter((span) => values[span] !== initial[span])
          .map((span) => ({
            path: span === "session" ? ["budgets", span] : ["budgets", kind, span],
            value: values[span] ?? null,
          })),
        note: `The budget for ${name}`,
      })}
    />
  );
}

const PRICE = [
  amount("input", "Input", { required: true }),
  amount("output", "Output", { required: true }),
  amount("cached_input", "Cached input", { placeholder: "As input" }),
  amount("cache_write", "Cache write", { placeholder: "A quarter above input" }),
  amount("reasoning", "Reasoning", { placeholder: "As output" }),
];

const MODEL = field.text("model", "Model", { required: true, help: "Its name, as the server knows it." });

type PriceProps = { version: number; price?: Budgets["prices"][number]; unpriced?: string };

export function PriceDialog({ version, price, unpriced }: PriceProps) {
  const toEdit = ({ model = unpriced, isOwn: _isOwn, ...value }: Values) => ({
    changes: [{ path: ["models", "prices", textOf(model)], value }],
    note: `The price of ${textOf(model)}`,
  });
  return (
    <ChangeDialog
      {...(price
        ? { title: `Edit the price of ${price.model}`, label: "Edit", fields: PRICE }
        : unpriced
          ? { title: `Give the price of ${unpriced}`, fields: PRICE }
          : { title: "Add a price", fields: [MODEL, ...PRICE] })}
      {...{ version, toEdit }}
      button={SMALL}
      intro="US dollars for a million tokens. A model priced at zero counts against no budget."
      initial={price}
    />
  );
}
