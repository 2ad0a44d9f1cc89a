"use client";

import { type CSSVariablesResolver, createTheme, MantineProvider } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { Notifications } from "@mantine/notifications";
import { type ReactNode, useEffect } from "react";

const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 8,
  defaultRadius: "sm",
  fontSizes: { xs: "0.75rem", sm: "0.875rem", md: "0.875rem", lg: "1rem", xl: "1.25rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.35rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.9rem" } },
  },
  respectReducedMotion: true,
  components: {
    Badge: { defaultProps: { variant: "light", tt: "none", fw: 600, radius: "sm" } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
  },
});

/** The kit's own shades of these are too pale to read as text on white. */
const DARKER = { red: "#b02020", orange: "#a03a06", yellow: "#7a4d00", green: "#1d6b2e", teal: "#06664a" };

const readable: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5c636a",
    "--mantine-color-placeholder": "#6c737a",
    "--mantine-color-error": DARKER.red,
    "--mantine-color-default-border": "var(--mantine-color-gray-3)",
    ...Object.fromEntries(
      Object.entries(DARKER).flatMap(([name, shade]) =>
        ["text", "light-color", "filled", "outline"].map((use) => [`--mantine-color-${name}-${use}`, shade]),
      ),
    ),
  },
  dark: {
    "--mantine-color-dimmed": "#a6a6a6",
    "--mantine-color-placeholder": "#9a9a9a",
    "--mantine-color-error": "var(--mantine-color-red-4)",
    "--mantine-color-anchor": "var(--mantine-color-indigo-3)",
    ...Object.fromEntries(Object.entries(DARKER).map(([name, shade]) => [`--mantine-color-${name}-filled`, shade])),
  },
});

/** The second click of a double click would press a button again, or whatever has just taken its place. */
function dropSecondClick(event: MouseEvent) {
  if (event.detail < 2 || (event.target as Element).closest("input, label")) return;
  event.preventDefault();
  event.stopPropagation();
}

export function Theme({ children }: { children: ReactNode }) {
  useWindowEvent("click", dropSecondClick, true);
  // Until then a click is lost, so whatever drives the console can wait for this.
  useEffect(() => document.documentElement.setAttribute("data-ready", ""), []);
  return (
    <MantineProvider theme={theme} cssVariablesResolver={readable} defaultColorScheme="auto">
      <Notifications />
      {children}
    </MantineProvider>
  );
}
