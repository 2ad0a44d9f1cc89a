"use client";

import { Box } from "@mantine/core";
import { type ReactNode, useState } from "react";

/** Its content stays as it is while a box in it holds words, which would go with a card that someone else closes. */
export function StillWhileTyping({ children }: { children: ReactNode }) {
  const [still, setStill] = useState<ReactNode>();
  const look = (within: Element, emptied?: EventTarget) => {
    const hasWords = [...within.querySelectorAll("textarea")].some(({ form, value }) => value && form !== emptied);
    setStill(hasWords ? (still ?? children) : undefined);
  };
  return (
    <Box
      display="contents"
      onInput={({ currentTarget }) => look(currentTarget)}
      onReset={({ currentTarget, target }) => look(currentTarget, target)}
    >
      {still ?? children}
    </Box>
  );
}
