"use client";

import { Alert } from "@mantine/core";
import { useSearchParams } from "next/navigation";
import { useEffect, useState } from "react";

/** Says which parameters the server has taken off this page's address. */
export function LeftOut() {
  const params = useSearchParams();
  const [names, setNames] = useState<string>();
  useEffect(() => setNames(/^#left-out=([\w,]{1,100})$/.exec(location.hash)?.[1]), [params]);
  if (!names) return null;
  return (
    <Alert color="yellow" mb="md">
      This page could not use what its address gave for “{names.replaceAll(",", "” and “")}”, and is shown without it.
    </Alert>
  );
}
