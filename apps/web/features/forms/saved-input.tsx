import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";

/** For a field that follows what is saved until it is changed, and so keeps what others save meanwhile. */
export function useTyped(saved = "") {
  const [typed, setTyped] = useState<string>();
  return {
    value: typed ?? saved,
    onChange: (to: string | { currentTarget: { value: string } }) =>
      setTyped(typeof to === "string" ? to : to.currentTarget.value),
  };
}

export const SavedInput = ({ saved, ...input }: TextInputProps & { saved?: string }) => (
  <TextInput {...input} {...useTyped(saved)} />
);
