export const SPAM_TEXT = `Dear beneficiary, I am the barrister of a late client who left the sum of 10.5 million dollars.
You are his next of kin. Kindly send your full name, phone number and bank details to claim the fund. This business
proposal is strictly confidential and 100% risk free. I await your urgent reply.`;

export const HAM_TEXT = `Hi Sam, thanks for the notes from Tuesday. I think we should move the review to next week, since
the tests on the second branch still fail and Maria is away. Does Thursday morning work for you?`;

export const textPart = (text, type = 'text/plain') => `Content-Type: ${type}; charset=utf-8\n\n${text}`;

export const base64Part = (content, headers = 'Content-Type: text/plain') =>
  `${headers}\nContent-Transfer-Encoding: base64\n\n${Buffer.from(content).toString('base64').replace(/.{76}/g, '$&\n')}`;

export const multipart = (subtype, parts, boundary = subtype) =>
  `Content-Type: multipart/${subtype}; boundary="${boundary}"\n\n${parts.map((part) => `--${boundary}\n${part}\n`).join('')}--${boundary}--\n`;

/** A whole message around a MIME entity. */
export const mail = (entity, { from = 'Pat Doe <pat@example.org>', subject = 'Hello', headers = '' } = {}) =>
  Buffer.from(`From: ${from}\nSubject: ${subject}\n${headers}${entity}`);
