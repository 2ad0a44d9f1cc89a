"use client";

import { useDebouncedCallback } from "@mantine/hooks";
import { type ReactNode, useEffect, useState } from "react";
import type { Data } from "@/server/types.ts";
import { Editor } from "@/ui/editor.tsx";
import { useAction } from "@/ui/index.ts";
import { Changes, EditorLayout } from "../policy/changes.tsx";
import { useDraft, type Version } from "../policy/use-draft.ts";

type Problems = Data<"roles.draft">["problems"];

const NONE: Problems = [];

export function RoleEditor({ role, children }: { role: Version & { name: string }; children: ReactNode }) {
  const draft = useDraft(`role ${role.name}`, role);
  const { source, isChanged } = draft;
  const [found, setFound] = useState(NONE);
  const reading = useAction("roles.draft", { quiet: true, onDone: ({ problems }) => setFound(problems) });
  const saving = useAction("roles.save", { inline: true });
  const check = useDebouncedCallback((source: string) => void reading.run({ source }), 250);
  useEffect(() => (isChanged ? check(source) : setFound(NONE)), [source, isChanged, check]);

  const problems = isChanged ? found : NONE;
  const save = () => saving.run({ name: role.name, source, base: draft.base.version });
  const idle = "An edit becomes a new version. Sessions under way keep the one that they began with.";
  return (
    <EditorLayout
      isChanged={isChanged}
      side={
        <>
          <Changes {...{ draft, problems, save, idle }} merge="roles.merge" />
          {children}
        </>
      }
    >
      <Editor
        label={`The Role ${role.name}`}
        language="markdown"
        value={source}
        onChange={draft.write}
        problems={problems}
      />
    </EditorLayout>
  );
}
