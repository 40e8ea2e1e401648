// SMTP replies (RFC 5321 section 4.2). Protocol text is Latin-1 throughout, a character to a byte.
export interface Reply {
  code: number;
  lines: string[];
}

const MAX_REPLY_BYTES = 64 * 1024;

export function reply(code: number, text: string): Reply {
  return { code, lines: [text] };
}

export function isPositive({ code }: Reply): boolean {
  return code >= 200 && code < 300;
}

/** On one line, for a person to read. */
export function formatReply({ code, lines }: Reply): string {
  return Buffer.from(`${code} ${lines.join(' ')}`, 'latin1').toString();
}

export function queueIdOf({ lines }: Reply): string | undefined {
  return /queued as (\w+)/.exec(lines.at(-1)!)?.[1];
}

export class ReplyReader {
  private unread = '';
  private partial?: Reply;
  private partialBytes = 0;

  /** The replies that this text completes. Throws on anything that is not SMTP. */
  read(text: string): Reply[] {
    const replies: Reply[] = [];
    const lines = (this.unread + text).split('\n');
    this.unread = lines.pop()!;
    for (const line of lines) {
      const [, digits, separator, rest = ''] = /^([2-5]\d\d)(?:([ -])(.*?))?\r?$/s.exec(line) ?? [];
      const code = Number(digits);
      this.partial ??= { code, lines: [] };
      if (this.partial.code !== code) throw new Error(`not an SMTP reply: ${JSON.stringify(line.slice(0, 80))}`);
      this.partial.lines.push(rest.replace(/[\x00-\x1f\x7f]/g, ' '));
      this.partialBytes += line.length + 1;
      this.checkLength(this.partialBytes);
      if (separator === '-') continue;
      replies.push(this.partial);
      this.partial = undefined;
      this.partialBytes = 0;
    }
    this.checkLength(this.partialBytes + this.unread.length);
    return replies;
  }

  private checkLength(bytes: number): void {
    if (bytes > MAX_REPLY_BYTES) throw new Error(`a reply is longer than ${MAX_REPLY_BYTES} bytes`);
  }
}
