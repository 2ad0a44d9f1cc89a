"use client";

import { useDocumentVisibility } from "@mantine/hooks";
import { useRouter } from "next/navigation";
import { useEffect, useState, useTransition } from "react";
import { findTrouble, showTrouble } from "./contact.tsx";
import { follow } from "./stream.ts";

/** Refreshes the page when something has changed: never twice at once, nor in a tab that is out of sight. */
export function Live() {
  const router = useRouter();
  const isVisible = useDocumentVisibility() === "visible";
  const [isStale, setStale] = useState(false);
  const [isRefreshing, start] = useTransition();

  useEffect(() => {
    if (!isVisible) return;
    return follow("/live", () => setStale(true));
  }, [isVisible]);

  useEffect(() => {
    if (!isStale || isRefreshing) return;
    setStale(false);
    start(async () => {
      // A refresh would lead to the sign-in, and lose what was typed.
      if ((await findTrouble()) === "signedOut") showTrouble("signedOut");
      else start(() => router.refresh());
    });
  }, [isStale, isRefreshing, router]);

  return null;
}
