FROM debian:bookworm-slim
# The container is the jail, and a chroot inside it would lack the resolver's files.
RUN apt-get update \
  && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends postfix ca-certificates netbase \
  && rm -rf /var/lib/apt/lists/* \
  && postconf -F '*/*/chroot = n'
COPY main.cf /etc/postfix/main.cf
CMD ["postfix", "start-fg"]
