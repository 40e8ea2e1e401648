import { DISGUISE_SIGNALS } from './disguise.ts';
import { HEADER_SIGNALS } from './headers.ts';
import { LAYOUT_SIGNALS } from './layout.ts';
import { LINK_SIGNALS } from './links.ts';
import { SENDER_SIGNALS } from './sender.ts';
import type { Signal } from './signal.ts';

export const SIGNALS: Signal[] = [
  ...DISGUISE_SIGNALS,
  ...SENDER_SIGNALS,
  ...LINK_SIGNALS,
  ...LAYOUT_SIGNALS,
  ...HEADER_SIGNALS,
];
