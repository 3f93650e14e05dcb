// The server's commands, as docs/server.md describes them.

import type { Diagnostic, Location, Position, Range } from 'vscode-languageclient';

export interface Link {
  startLine: number;
  /** Excluded. */
  endLine: number;
  range: Range;
}

export interface GeneratedFile {
  name: string;
  language: string;
  text: string;
  links: Link[];
}

export interface GraphElement {
  id: string;
  kind: string;
  label: string;
  range: Range | null;
}

export type Reveal = { position: Position } | { id: string };

export interface GraphRequest {
  uri: string;
  theme: 'light' | 'dark';
  expand: string[];
  collapse: string[];
  reveal?: Reveal;
  search?: string;
}

export interface Picture {
  svg: string;
  width: number;
  height: number;
  elements: GraphElement[];
  revealed: string | null;
  expanded: string[];
  matches: GraphElement[];
}

/** Each command's argument and result. */
export interface Commands {
  'sdfg.generate': [{ uri: string; target?: string; outputDir?: string }, { files: string[] }];
  'sdfg.text': [{ uri: string }, { text: string }];
  'sdfg.save': [{ uri: string; text: string }, null];
  'sdfg.preview': [{ uri: string; target?: string }, { files: GeneratedFile[] }];
  'sdfg.accesses': [{ uri: string; position: Position }, { reads: Location[]; writes: Location[] } | null];
  'sdfg.graph': [GraphRequest, Picture];
}

/** The errors in a graph for which the server refused a command. */
export function refusedFor(error: unknown): Diagnostic[] {
  return (error as { data?: { diagnostics?: Diagnostic[] } } | undefined)?.data?.diagnostics ?? [];
}
