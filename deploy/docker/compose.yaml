# A mail gateway: Postern on port 25, with Postfix and Redis behind it. See docs/docker.md.
name: postern

services:
  postern:
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    restart: unless-stopped
    depends_on: [postfix, redis]
    ports:
      # IPv4 only: on this network Docker would hide an IPv6 sender's address, and its SPF would fail.
      - "0.0.0.0:25:2525"
      - "127.0.0.1:8025:8025"
    networks:
      default:
        # postfix/main.cf takes XCLIENT from this address alone.
        ipv4_address: 172.30.25.2
    volumes:
      - ./postern.yaml:/etc/postern/postern.yaml:ro
      - state:/var/lib/postern
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Messages in flight get up to 60 seconds.
    stop_grace_period: 90s

  postfix:
    build: postfix
    restart: unless-stopped
    volumes:
      # Mail that was answered 250 waits here.
      - queue:/var/spool/postfix

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It is only a cache.
    command: [redis-server, --save, "", --maxmemory, 128mb, --maxmemory-policy, allkeys-lru]

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.25.0/24
          ip_range: 172.30.25.128/25

volumes:
  state:
  queue:
