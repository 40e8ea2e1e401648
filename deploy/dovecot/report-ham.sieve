# Runs when a user moves a message out of Junk.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables"];

# Throwing spam away does not make it good mail. Add the names that your users' mail programs give these folders.
if environment :matches "imap.mailbox" [
  "*Trash*", "*Deleted*", "*Junk*", "*Spam*", "Bin",
  "*Papierkorb*", "*Gel*scht*", "*Corbeille*", "*supprim*", "*Papelera*", "*eliminad*", "*Lixeira*", "*Exclu*dos*",
  "*Cestino*", "*eliminata*", "*Prullenbak*", "*Verwijderde*", "Kosz", "*Корзина*", "*Удал*нные*", "*已删除*", "*ゴミ箱*"
] {
  stop;
}

if environment :matches "imap.user" "*" {
  pipe :copy "postern-report" ["ham", "${1}"];
}
