# Postern in the compose file of this folder. docs/configuration.md has every key.

# Change this to the name in your MX record.
hostname: mx.example.com

stateDir: /var/lib/postern
smtp:
  listen: 0.0.0.0:2525
http:
  listen: 0.0.0.0:8025
  url: http://127.0.0.1:8025/
upstream:
  address: postfix:25
  identity: xclient
redis:
  url: redis://redis:6379
