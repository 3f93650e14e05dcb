// From a place in a graph to its generated lines, and back. Links nest, and the smallest that matches counts.

import type { Position, Range } from 'vscode-languageclient';
import type { Link } from '../protocol';

function compare(a: Position, b: Position): number {
  return a.line - b.line || a.character - b.character;
}

function contains({ start, end }: Range, position: Position): boolean {
  return compare(start, position) <= 0 && compare(position, end) <= 0;
}

/** Negative if `a` lies within `b`. */
function inner(a: Link, b: Link): number {
  return compare(b.range.start, a.range.start) || compare(a.range.end, b.range.end);
}

/** Every piece of code for the innermost statement: optimization may have split or repeated it. */
export function linksFrom(links: Link[], position: Position): Link[] {
  const around = links.filter(link => contains(link.range, position)).sort(inner);
  const [innermost] = around;
  return around.filter(link => innermost && inner(link, innermost) === 0).sort((a, b) => a.startLine - b.startLine);
}

export function linkTo(links: Link[], line: number): Link | undefined {
  const lines = (link: Link): number => link.endLine - link.startLine;
  const around = links.filter(link => link.startLine <= line && line < link.endLine);
  return around.sort((a, b) => lines(a) - lines(b) || inner(a, b))[0];
}
