export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** VS Code makes a link of `[text](command:...)` in a notification, and a graph or a file's name may hold one. */
export function withoutLinks(text: string): string {
  return text.replace(/\]\((?=command:|file:|https?:)/gi, '] (');
}

/** One line that starts with a capital and ends with a full stop. The server's messages do neither. */
export function sentence(message: string): string {
  const line = message
    .trim()
    .replace(/:\n/, ': ')
    .replace(/\s*\n\s*/g, '; ');
  const capital = line.replace(/^[a-z](?=[a-z]* )/, letter => letter.toUpperCase());
  return withoutLinks(/[.?]$/.test(capital) ? capital : `${capital}.`);
}
