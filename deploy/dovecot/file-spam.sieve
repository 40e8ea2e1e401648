# Runs at delivery, before the user's own script. Postern removes any X-Spam-Flag that a sender wrote.
require ["fileinto", "mailbox"];

if header :is "X-Spam-Flag" "YES" {
  fileinto :create "Junk";
  stop;
}
