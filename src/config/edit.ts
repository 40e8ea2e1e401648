// Changes values in the text of a configuration file, leaving every other byte, and so every comment, as it is.
import { isMap, isNode, type Node, parseDocument } from 'yaml';

function nested(path: string[], value: string, indent: string, newline: string): string {
  const lines = path.map((key, depth) => `${indent}${'  '.repeat(depth)}${key}:`);
  return `${lines.join(newline)} ${value}`;
}

function inline([key, ...rest]: string[], value: string): string {
  return `${key}: ${rest.length > 0 ? `{ ${inline(rest, value)} }` : value}`;
}

/** `value` is YAML text. The keys on the way to it are added where they are missing. */
export function withValue(source: string, path: string[], value: string): string {
  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  const splice = (start: number, end: number, text: string): string =>
    source.slice(0, start) + text + source.slice(end);
  const indentAt = (offset: number): string => / *$/.exec(source.slice(0, offset))![0];
  const append = (offset: number, rest: string[], indent: string): string => {
    const isLineStart = offset === 0 || source[offset - 1] === '\n';
    return splice(offset, offset, `${isLineStart ? '' : newline}${nested(rest, value, indent, newline)}${newline}`);
  };
  const lineEndAfter = (offset: number): number => source.indexOf('\n', offset - 1) + 1 || source.length;

  let node: unknown = parseDocument(source).contents;
  let keyNode: Node | undefined;
  for (const [depth, key] of path.entries()) {
    const rest = path.slice(depth);
    if (!isMap(node)) {
      if (!keyNode) return append(source.length, rest, '');
      return append(lineEndAfter(keyNode.range![1]), rest, `${indentAt(keyNode.range![0])}  `);
    }
    const [start, end] = node.range!;
    const pair = node.items.find((item) => String(item.key) === key);
    if (!pair && node.flow)
      return splice(start + 1, start + 1, ` ${inline(rest, value)}${node.items.length ? ',' : ' '}`);
    if (!pair) return append(depth === 0 ? source.length : lineEndAfter(end), rest, indentAt(start));
    keyNode = pair.key as Node;
    node = pair.value;
  }
  if (isNode(node) && node.range![1] > node.range![0]) return splice(node.range![0], node.range![1], value);
  const afterColon = source.indexOf(':', keyNode!.range![1]) + 1;
  return splice(afterColon, afterColon, ` ${value}`);
}
