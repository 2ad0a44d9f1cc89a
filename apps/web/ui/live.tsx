"use client";

import { useDocumentVisibility } from "@mantine/hooks";
import { useRouter } from "next/navigation";
import { useEffect, useState, useTransition } from "react";
import { findTrouble, showTrouble } from "./contact.tsx";
import { follow } from "./stream.ts";

/**
 * Refreshes the page when something has changed: never twice at once, nor in a tab that is out of sight, nor behind
 * an open form, which would go with its row.
 */
export function Live() {
  const router = useRouter();
  const isVisible = useDocumentVisibility() === "visible";
  const [staleAt, setStale] = useState(0);
  const [isRefreshing, start] = useTransition();

  useEffect(() => {
    if (!isVisible) return;
    return follow("/live", () => setStale(Date.now()));
  }, [isVisible]);

  useEffect(() => {
    if (!staleAt || isRefreshing) return;
    if (document.querySelector("[role=dialog] form")) {
      const timer = setTimeout(() => setStale(Date.now()), 500);
      return () => clearTimeout(timer);
    }
    setStale(0);
    start(async () => {
      // A refresh would lead to the sign-in, and lose what was typed.
      if ((await findTrouble()) === "signedOut") showTrouble("signedOut");
      else start(() => router.refresh());
    });
  }, [staleAt, isRefreshing, router]);

  return null;
}
