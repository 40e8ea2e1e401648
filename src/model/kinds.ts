import { UserError } from '../config/user-error.ts';
import type { ModelFiles } from './files.ts';
import type { Learner, Model } from './model.ts';

/** A kind's code is loaded only when it is used. */
const KINDS: Record<string, () => Promise<Learner>> = {
  linear: async () => (await import('./linear/learner.ts')).linear,
};

export const KIND_NAMES = Object.keys(KINDS);

export function loadLearner(kind: string): Promise<Learner> {
  if (!KIND_NAMES.includes(kind))
    throw new UserError(`unknown kind of model "${kind}": choose from ${KIND_NAMES.join(', ')}`);
  return KINDS[kind]!();
}

export async function openModel(files: ModelFiles): Promise<Model> {
  const { kind, version, extraHeaders } = files;
  const learner = await loadLearner(kind);
  return { kind, version, extraHeaders, score: await learner.open(files) };
}
