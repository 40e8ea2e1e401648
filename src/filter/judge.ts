// Where every door meets: scan, decide, hold, and plan the edits.
import { createHash } from 'node:crypto';
import type { Config } from '../config/schema.ts';
import { describeError } from '../config/user-error.ts';
import { recipientMailboxOf } from '../mail/address.ts';
import { applyEdits } from '../mail/edits.ts';
import { splitHeaders } from '../mail/headers.ts';
import type { Decision, RecipientDecision } from '../store/history.ts';
import { decide, isDelivered, listReasons, mildest, reconcile, sendersOf, strongest } from './decide.ts';
import { newDecisionId } from './decision-id.ts';
import type { Arrival, Verdict } from './door.ts';
import { planEdits, receivedHeader } from './marks.ts';
import type { Policies } from './policy.ts';
import type { Scan, Scanner } from './scanner.ts';
import type { Service } from './service.ts';

/** The parts that a reload replaces. A message keeps the ones that it began with. */
export interface Pipeline {
  config: Config;
  scanner: Scanner;
  policies: Policies;
}

/** Throws on any fault of ours, which the door answers with a 4xx. */
export async function judge(service: Service, pipeline: Pipeline, arrival: Arrival): Promise<Verdict> {
  const { envelope, raw } = arrival;
  const { config } = pipeline;
  const startedAt = performance.now();
  const time = Date.now();
  const id = newDecisionId(time);
  if (envelope.user) return passOutgoing(service, arrival, id);

  const scan = await pipeline.scanner.scan(raw, { envelope });
  const { probability, content } = scan;
  const recipients = decideForEach(pipeline, arrival, scan);
  const actions = recipients.map(({ action }) => action);
  const reasons = [...listReasons(recipients), ...scan.reasons];
  const observed = config.mode === 'observe';
  const decision: Decision = {
    id,
    time,
    door: arrival.door,
    sender: envelope.sender,
    from: { name: content.identity.name, address: content.identity.from },
    subject: content.subject,
    size: raw.length,
    probability,
    reasons,
    client: envelope.client,
    authentication: scan.authentication,
    action: strongest(actions),
    recipients: envelope.recipients.length > 0 ? recipients : [],
    digest: content.digest,
    observed,
  };

  const action = observed ? 'deliver' : mildest(actions);
  const deliverTo = envelope.recipients.filter((_, index) => observed || isDelivered(actions[index]!));
  const heldFor = envelope.recipients.filter((_, index) => !observed && actions[index] === 'quarantine');
  if (heldFor.length > 0) decision.heldId = await hold(service, arrival, decision, scan, heldFor);

  const outcome = observed ? `action=deliver observed=${mildest(actions)}` : `action=${action}`;
  const status = { id, probability, reasons, isTagged: action === 'tag', outcome };
  const edits = isDelivered(action) ? planEdits(raw, config, scan.ownAuthentication, status) : { add: [], remove: [] };
  const seconds = (performance.now() - startedAt) / 1000;

  function finish({ queueId = arrival.queueId, failure }: { queueId?: string; failure?: string } = {}): void {
    Object.assign(decision, { queueId, failure });
    if (decision.heldId) service.store.quarantine.writer.noteReply(decision.heldId, !failure);
    record(service, decision, scan.isCached, seconds);
  }
  return { id, probability, reasons: scan.reasons, action, deliverTo, heldFor, edits, finish };
}

function decideForEach({ config, scanner, policies }: Pipeline, arrival: Arrival, scan: Scan): RecipientDecision[] {
  const { sender, recipients } = arrival.envelope;
  const senders = sendersOf(scan, sender);
  const decisions = (recipients.length > 0 ? recipients : ['']).map((address): RecipientDecision => {
    const own = address ? scanner.probabilityFor(recipientMailboxOf(address, config), scan) : scan.probability;
    const { action, list } = decide(own, senders, address ? policies.of(address) : policies.general);
    return { address, wanted: action, action, list, probability: own === scan.probability ? undefined : own };
  });
  const actions = reconcile(
    decisions.map(({ wanted }) => wanted),
    arrival,
  );
  for (const [index, decision] of decisions.entries()) decision.action = actions[index]!;
  return decisions;
}

async function hold(
  service: Service,
  arrival: Arrival,
  decision: Decision,
  scan: Scan,
  recipients: string[],
): Promise<string> {
  const { raw, envelope } = arrival;
  const edits = planEdits(raw, service.config, scan.ownAuthentication);
  if (envelope.client) edits.add.push(receivedHeader(envelope.client, service.config.hostname, decision.id));
  const retryKey = retryKeyOf(arrival, recipients, decision.digest);
  try {
    const copy = Buffer.concat(applyEdits(raw, edits));
    const { plusAddressing } = service.config;
    return await service.store.quarantine.writer.hold({
      summary: decision,
      recipients,
      plusAddressing,
      raw: copy,
      retryKey,
    });
  } catch (error) {
    throw new Error(`cannot write to the quarantine: ${describeError(error)}`);
  }
}

/** The same for each try at one delivery, though a Postfix in front of us writes a new Received header each time. */
function retryKeyOf({ raw, envelope }: Arrival, heldFor: string[], digest: string): string {
  const { fields, end } = splitHeaders(raw);
  const start = fields.find(({ name }) => name !== 'received')?.start ?? 0;
  const facts = JSON.stringify([envelope.sender, heldFor.toSorted(), digest, raw.length - start]);
  return createHash('sha256').update(facts).update(raw.subarray(start, end)).digest('base64url');
}

function record({ store, log, events }: Service, decision: Decision, isCached: boolean, seconds: number): void {
  const { id, door, action, probability, sender, recipients, queueId, failure } = decision;
  store.history.record(decision);
  const line = {
    id,
    door,
    action,
    probability,
    observed: decision.observed || undefined,
    client: decision.client?.address,
    sender,
    recipients: recipients.map((recipient) => ({ address: recipient.address, action: recipient.action })),
    reasons: decision.reasons.map((reason) => reason.id),
    size: decision.size,
    cached: isCached,
    ms: Math.round(seconds * 10_000) / 10,
    queueId,
    failure,
  };
  log.info(line, 'decision');
  events.emit('decision', decision, { isCached, seconds });
}

/** A logged-in user's mail is not scanned, but it may not carry our headers either. */
function passOutgoing(service: Service, { envelope, raw, door }: Arrival, id: string): Verdict {
  function finish(result: { queueId?: string; failure?: string } = {}): void {
    if (!result.failure) service.learning.noteOutgoing(envelope, raw);
    service.log.info({ id, door, user: envelope.user, ...result }, 'passed mail from a logged-in user');
  }
  const edits = planEdits(raw, service.config);
  return {
    id,
    probability: 0,
    reasons: [],
    action: 'deliver',
    deliverTo: envelope.recipients,
    heldFor: [],
    edits,
    finish,
  };
}
