// What a text sets out to do. Learned word weights know only the phrasings of their corpus; these know the usual others.
// Commas part the phrases, and a slash gives a choice of words. Case, accents and apostrophes do not matter, and any
// number stands for those of its length.

export interface Theme {
  id: string;
  /** The weight of one phrase. Several different ones count for more. */
  prior: number;
  /** Follows "It". */
  does: string;
  phrases: string;
}

export const THEMES: Theme[] = [
  {
    id: 'threat',
    prior: 1,
    does: 'threatens the loss of an account',
    phrases: `will/may/would/shall be suspended/closed/terminated/disabled/blocked/locked/deactivated/restricted/shut/shutdown/lost,
      be permanently/temporarily, been suspended/limited/restricted/blocked/disabled/deactivated/compromised/flagged/temporarily,
      account/service/mailbox/email suspension/termination/closure/deactivation/shutdown/interruption/disruption,
      avoid suspension/termination/closure/deactivation/losing/loosing/interruption/being/account/service/permanent,
      failure to do/verify/update/comply/confirm/upgrade/validate/complete, final/last warning/notice, deactivation, de activation,
      within 24 hours/hrs, within 24hrs/24hours/48hours, lose access, unusual/suspicious/unauthorized/irregular activity/activities/login/sign/access,
      immediate action/attention/verification, action required, account is on hold, gesperrt, sperrung, kontosperrung, eingeschränkt, deaktivierung,
      letzte erinnerung/mahnung/warnung, sera suspendu/bloqué/désactivé/supprimé, été suspendu/bloqué, será suspendida/bloqueada/cancelada/eliminada,
      sido bloqueada/suspendida, último aviso, evitar o/el bloqueio/bloqueo, stato sospeso/bloccato, geblokkeerd, zablokowane, заблокирован/заблокирована,
      利用を制限, 利用制限, 一時停止, 不正利用, 永久, 異常, 异常, 停用, 冻结`,
  },
  {
    id: 'asks-for-details',
    prior: 1,
    does: 'asks the reader to confirm an account or personal details',
    phrases: `verify/validate/revalidate/reactivate/restore/unlock/reconfirm/authenticate your account/identity/information/details/mailbox/access/wallet/records/billing/ownership,
      update/confirm your account/identity/information/details/billing/records/payment/card/credentials, re validate/activate/confirm/verify/authenticate,
      verify/validate/update/upgrade/restore now/here/immediately, verify/validate/update account, account verification/validation/update/upgrade, verification process,
      click here/below to verify/update/validate/upgrade/restore/confirm/login/log/keep/release/activate/renew/retrieve/unlock/resolve, kindly click/follow/verify/update/confirm/login/log/use/sign,
      are required/advised to, restore/regain access/full, recovery/seed phrase, login/log/sign with your email, username and password,
      daten/identität/angaben bestätigen/aktualisieren/verifizieren, verifizierung, datenabgleich, legitimation, ihre daten/identität zu, jetzt aktualisieren/verifizieren/bestätigen,
      jour vos informations/coordonnées, confirmer/vérifier vos/votre informations/identité/coordonnées, verificar/actualizar/confirmar su/sus/tus identidad/datos/cuenta,
      atualize/confirme seus dados, regularize, verifica i tuoi dati, 本人確認, 情報の更新, 情報を更新`,
  },
  {
    id: 'mailbox-lure',
    prior: 1.2,
    does: "poses as a notice from the reader's own mail service",
    phrases: `your mailbox/webmail, your mail/web box/mail, your email/mail account/quota/storage/password/access, your e mail account, mailbox/mail/email/storage quota,
      mailbox is/has/storage/size, pending/incoming/undelivered/held/delayed/quarantined messages/emails/mails, messages are/were pending/held/delayed,
      email/mail/webmail/system/web administrator/admin, webmail, help desk, helpdesk, password expires/expired/expiry/expiration, password will/has/is expire/expired/expiring/set,
      keep/use same/current/my password, send and/or receive, sending and/or receiving, mail/email server/security, release/retrieve/recover messages/emails/mails/pending,
      storage is full/almost, photos and videos will, 邮箱容量, 邮箱升级, 备案`,
  },
  {
    id: 'anonymous-greeting',
    prior: 0.8,
    does: 'greets nobody in particular',
    phrases: `dear user/customer/client/valued/member/account/email/webmail/sir/sirs/madam/beneficiary/friend/beloved/winner/cardholder/cardmember/esteemed/one/owner/consignee/recipient,
      hello/hi/attention/attn user/dear/customer/beneficiary, my dear/dearest, good day, greetings to/from you, compliments/compliment of the,
      sehr geehrte/geehrter kundin/kunde/benutzer, lieber kunde, cher/chère client/cliente/utilisateur, estimado usuario/cliente, prezado cliente/usuário, geachte klant, 尊敬的用户`,
  },
  {
    id: 'document-lure',
    prior: 0.7,
    does: 'baits with a document or payment to open',
    phrases: `secure/secured/encrypted/protected/scanned/pending document/documents/message/file/fax, view/review/open/access/download document/documents, new fax/voicemail/voice,
      remittance, swift copy, payment advice/slip/copy, proforma, purchase order, shipping documents, bill of lading, your best price, download the attached/attachment,
      kindly find/see/check/review/open/quote/send/reply/revert/advise/get, scan the qr, received a/new secure/document/file/files`,
  },
  {
    id: 'false-bill',
    prior: 0.7,
    does: 'announces a charge that can be disputed by telephone',
    phrases: `auto debit/debited/renewed/paid, been debited/deducted, did not authorize/authorise, didnt authorize, helpline, toll free, support desk/hotline,
      billing team/department/desk, payment mode, to cancel and/or get/refund/dispute, thank you for choosing us, geek squad`,
  },
  {
    id: 'parcel-fee',
    prior: 0.8,
    does: 'asks for a fee or an address to release a parcel or refund',
    phrases: `customs fee/fees/duty/clearance, redelivery/shipping/delivery fee of, incomplete/incorrect address/delivery, confirm your delivery/shipping, package/parcel/shipment is/has on/pending/waiting/held,
      tax refund, eligible to receive, claim your refund, unpaid toll/tolls, zollgebühren, rückerstattung, frais de douane, alfândega`,
  },
  {
    id: 'prize',
    prior: 0.8,
    does: 'offers a prize or gift out of the blue',
    phrases: `been selected/chosen, youve won, you have won, you won, are selected, lucky winner/winners, claim your/yours/it/now, your reward/prize, complimentary, short/quick/brief survey,
      at no cost/charge, per household, will not be billed, mystery box, just pay shipping, free spins, welcome bonus, no deposit, lottery, points expire/expiring,
      wurden ausgewählt, haben gewonnen, avez gagné, été sélectionné, sido seleccionado, ha/has ganado, foi selecionado, hai vinto, 当選, 中奖, 彩金, 百家乐, 老虎机, 娱乐城`,
  },
  {
    id: 'advance-fee',
    prior: 1,
    does: 'promises a fortune, a loan or easy pay',
    phrases: `next of kin, beneficiary, inheritance, million united/us/usd/dollars/euros/pounds, the sum of, late husband/client/father, barrister, business proposal/proposition,
      atm card, western union, strictly confidential, your full name/names, private/personal/alternative email, get back to me, donation of/to you, unclaimed, compensation fund/funds/payment,
      loan offer, interest rate of, investment opportunity/proposal, work from home, part time job/position/assistant, weekly pay/salary, personal assistant, passive/extra income,
      guaranteed returns/profit/income, bad credit, debt relief, bitcoin wallet/address, btc, spende von, darlehen, millionen euro/dollar, donación de`,
  },
  {
    id: 'miracle-cure',
    prior: 0.8,
    does: 'sells a miracle cure or sex',
    phrases: `this simple/weird/odd/strange/ancient/one/bizarre trick/ritual/method/remedy/hack, second/morning/bedtime/ancient trick/ritual/hack, big pharma, doctors are/hate stunned/shocked/speechless/this,
      belly/stubborn fat, melts, root cause of your, taken down, watch this/the short/free video/presentation, neuropathy, tinnitus, erectile, erections, prostate, manhood, penis, viagra, cialis,
      nerve/joint pain, memory loss, blood sugar, no/without prescription, hookup, horny, hot singles/girls/women, masturbating, adult sites/websites, 约炮, 偷拍`,
  },
  {
    id: 'cold-pitch',
    prior: 0.8,
    does: 'pitches a service unasked',
    phrases: `your website/site and, first/1st page of/on google, seo, backlinks, guest post/posts/posting, price list, may/can/shall i send, if you are interested, if interested, are you interested,
      would you be interested, web/website design/redesign/development, app development, attendee/attendees/email/contact/mailing lists, decision makers, verified emails/contacts/leads,
      professional manufacturer/supplier, our factory, competitive price/prices, working capital, reply stop/no/remove/yes, not interested, this is an advertisement, this advertisement/ad was, be removed from,
      writing services, 代开, 代開, 加微信, 加qq, qq咨询, 群发, 群發, 培训对象, 课程大纲, 报名热线, 海关数据, 厂家直销`,
  },
  {
    id: 'reassurance',
    prior: -1.2,
    does: 'tells the reader that doing nothing is safe',
    phrases: `safely ignore/disregard/delete, can/may/please/just/simply ignore this/it, didnt request/ask/sign/create/try, did not request/ask/sign/create, no further action, no action is, dont need to do, do not need to do,
      will never ask/call, never/not/dont share this/it/your, wont change, ignorieren, ignoriere, nichts tun/weiter, ignorer, ignorez, ignorar, ignora, ignore este/esta, ignorare, negeren, zignoruj, ignorujte, bortse, abaikan,
      проигнорируйте, 無視して, 破棄して, 请忽略, 請忽略, 무시하`,
  },
  {
    id: 'receipt',
    prior: -0.6,
    does: 'itemises an order or booking',
    phrases: `subtotal, order summary/total, shipping/billing address, estimated delivery/arrival, ending in, sales tax, vat, check in, check out, confirmation number/code, add to calendar, qty,
      zwischensumme, mwst, lieferadresse, sous total, ttc, tva, iva, btw, totale, 合計, 税込, 合计, итого`,
  },
  {
    id: 'subscription',
    prior: -0.6,
    does: 'has the fittings of a newsletter that was signed up for',
    phrases: `update/manage/change your preferences/profile/subscription/subscriptions, email/subscription/communication/notification preferences/settings, manage preferences/subscription, preference center/centre,
      in your/a browser, in browser, view online, web version, you subscribed/opted, signed up, follow us, forward to a, newsletter, read more/the/on, our blog/podcast, instagram, youtube, this weeks/months, thanks for reading,
      abonniert, im browser, impressum, désinscrire, boletín, nieuwsbrief`,
  },
  {
    id: 'community',
    prior: -0.5,
    does: 'tells of events and people',
    phrases: `join us, rsvp, volunteer/volunteers, workshop/workshops, festival, upcoming events, our community, celebrate/celebrating, tickets, exhibition, neighborhood/neighbors, council, meetup, keynote, episode,
      this/next/last weekend/week/month/season/spring/summer/fall/saturday/sunday, see you, were excited/thrilled/proud, excited to, stories, recipe/recipes`,
  },
  {
    id: 'shop',
    prior: -0.5,
    does: "has a real shop's departments and terms",
    phrases: `shop now/all/the/new/men/women/sale/our, new arrivals, best sellers, bestsellers, exclusions/restrictions apply, be combined, in store/stores, find a store, store locator, free returns, at checkout, sitewide,
      offer valid/ends, select styles/items, participating locations/stores, download our/the app, previous/prior purchases`,
  },
];
