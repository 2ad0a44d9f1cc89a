import { markdown } from "@codemirror/lang-markdown";
import { yaml, yamlFrontmatter } from "@codemirror/lang-yaml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import { Paper, useComputedColorScheme } from "@mantine/core";
import ReactCodeMirror from "@uiw/react-codemirror";
import { useEffect, useMemo, useState } from "react";
import type { Problem } from "../../../policies/document.ts";

type Props = {
  label: string;
  language: "yaml" | "markdown";
  value: string;
  onChange: (value: string) => void;
  problems: Problem[];
};

const LANGUAGES = { yaml, markdown: () => yamlFrontmatter({ content: markdown() }) };

const plain = EditorView.theme({
  "&, .cm-gutters": { backgroundColor: "transparent !important", fontSize: "0.8rem" },
  ".cm-gutters": { color: "var(--mantine-color-dimmed) !important" },
});

const SETUP = {
  foldGutter: false,
  autocompletion: false,
  highlightActiveLine: false,
  highlightActiveLineGutter: false,
};

export function CodeMirror({ label, language, value, onChange, problems }: Props) {
  const [view, setView] = useState<EditorView>();
  const extensions = useMemo(() => {
    const named = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
    return [LANGUAGES[language](), EditorView.lineWrapping, lintGutter(), plain, named];
  }, [language, label]);

  useEffect(() => {
    if (!view) return;
    const marks = problems.map(({ line, column, message }) => {
      const { from, to } = view.state.doc.line(Math.max(1, Math.min(line, view.state.doc.lines)));
      return { from: Math.min(from + Math.max(column - 1, 0), to), to, message, severity: "error" as const };
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [view, problems]);

  return (
    <Paper withBorder bg="light-dark(white, var(--mantine-color-dark-9))" style={{ overflow: "hidden" }}>
      <ReactCodeMirror
        value={value}
        onChange={onChange}
        theme={useComputedColorScheme()}
        extensions={extensions}
        basicSetup={SETUP}
        indentWithTab={false}
        minHeight="240px"
        maxHeight="65vh"
        onCreateEditor={setView}
      />
    </Paper>
  );
}
