import { answerCalls, asBuffer } from '../../runtime/thread.ts';
import { type Download, extractAttachment, type Rendering, render } from './render.ts';

const api = {
  render: (raw: Uint8Array, words: string[]): Promise<Rendering> => render(asBuffer(raw), words),
  attachment: (raw: Uint8Array, index: number): Promise<Download | undefined> =>
    extractAttachment(asBuffer(raw), index),
};

export type RenderApi = typeof api;
answerCalls(api);
