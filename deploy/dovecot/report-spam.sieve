# Runs when a user moves a message to Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

if environment :matches "imap.user" "*" {
  pipe :copy "postern-report" ["spam", "${1}"];
}
