import { Box, NativeSelect, Switch, TagsInput, Textarea, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { optionsOf } from "@/ui/index.ts";
import { type Field, listOf, numberIn, textOf } from "./values.ts";

type Props = { field: Field; value: unknown; error?: string; onChange: (value: unknown) => void; onBlur?: () => void };

const ORDER = ["label", "input", "description", "error"] as const;

const grouped = (number: number) => number.toLocaleString("en", { maximumFractionDigits: 20 });

function Control({ field, value, error, onChange, onBlur }: Props) {
  const { kind, label, help: description, placeholder, required } = field;
  const options = optionsOf(field.options ?? []);
  const shared = { label, description, error, required, onBlur, inputWrapperOrder: [...ORDER] };
  const text = {
    ...shared,
    value: textOf(value),
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) => onChange(currentTarget.value),
  };
  switch (kind) {
    case "switch":
      return (
        <Switch
          {...{ label, description, error }}
          checked={value === true}
          onChange={({ currentTarget }) => onChange(currentTarget.checked)}
        />
      );
    case "whole":
    case "dollars":
    case "decimal": {
      // Nothing is rewritten while it is typed. What it comes to is said beneath.
      const read = numberIn(field, value);
      const isPlain = typeof read !== "number" || grouped(read) === value;
      return (
        <TextInput
          {...text}
          placeholder={placeholder}
          autoComplete="off"
          value={typeof value === "number" && kind !== "decimal" ? grouped(value) : text.value}
          description={isPlain ? description : `Read as ${grouped(read)}. ${description ?? ""}`}
          error={typeof read === "string" ? `This ${read}.` : error}
        />
      );
    }
    case "select":
      return <NativeSelect {...text} data={placeholder ? [{ value: "", label: placeholder }, ...options] : options} />;
    case "text":
    case "date":
    case "time":
      return <TextInput {...text} type={kind} placeholder={placeholder} />;
    case "long":
      return <Textarea {...text} placeholder={placeholder} autosize minRows={2} maxRows={12} />;
    case "list":
    case "some":
      return (
        <TagsInput
          {...shared}
          value={listOf(value)}
          onChange={onChange}
          data={options}
          limit={20}
          splitChars={field.hasCommas ? [] : [","]}
          placeholder={listOf(value).length > 0 ? undefined : placeholder}
        />
      );
  }
}

export const FieldInput = (props: Props) => (
  <Box flex={props.field.half ? "1 1 40%" : "1 1 100%"} miw="11rem">
    <Control {...props} />
  </Box>
);

export const FieldRows = ({ children }: { children: ReactNode }) => (
  <Box display="flex" style={{ flexWrap: "wrap", gap: "var(--mantine-spacing-sm)" }}>
    {children}
  </Box>
);
