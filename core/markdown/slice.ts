import type { Nodes, Root, RootContent, TableCell } from "mdast";
import type { Span } from "./layout.ts";

/** What lies between two offsets, inside all that enclosed it: its fence, its list, its table's header, its link. */
export function sliceTree(root: Span, from: number, to: number): Root {
  return { type: "root", children: sliceChildren(root, from, to) };
}

/** The index of the child that holds an offset. */
export function childAt({ children }: Span, offset: number): number {
  let [low, high] = [0, children.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((children[middle]?.end ?? 0) > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

function sliceChildren(span: Span, from: number, to: number): RootContent[] {
  const touched = span.children.slice(childAt(span, from), childAt(span, to - 1) + 1);
  return touched.flatMap((child) => slice(child, from, to) ?? []) as RootContent[];
}

function slice(span: Span, from: number, to: number): Nodes | undefined {
  const { node, start, end } = span;
  if (from < start && end < to) return node;
  if (node.type === "break") return undefined;
  if (node.type === "text" || node.type === "code" || node.type === "inlineCode") {
    let value = node.value.slice(Math.max(0, from - start), to - start);
    if (node.type === "code") return { ...node, value: to < end ? value.replace(/\n$/, "") : value };
    if (node.type === "text" && from >= start) value = value.trimStart();
    if (node.type === "text" && to <= end) value = value.trimEnd();
    return value ? { ...node, value } : undefined;
  }
  if (span.children.length === 0) return node;

  const skipped = childAt(span, from);
  const children = sliceChildren(span, from, to);
  if (children.length === 0 && node.type !== "tableCell") return undefined;
  if (node.type === "list") return { ...node, start: (node.start ?? 1) + skipped, children } as Nodes;
  if (node.type === "table" && skipped > 0) children.unshift(...node.children.slice(0, 1));
  if (node.type === "tableRow") children.unshift(...node.children.slice(0, skipped).map(emptied));
  return { ...node, children } as Nodes;
}

const emptied = (cell: TableCell): TableCell => ({ ...cell, children: [] });
