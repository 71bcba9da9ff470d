# After deploy/release: docker compose -f deploy/compose.yaml up -d --build
name: guess

services:
  guess:
    build:
      context: ../dist
      dockerfile: ../deploy/Containerfile
    environment:
      # The name that players type.
      GUESS_HOSTNAME: localhost
      # Where the boards' days and weeks begin.
      TZ: UTC
      GUESS_SSH: "2222"
      GUESS_TELNET: "2323"
      GUESS_WEB: "2280"
    # Joining instructions show the ports above, so publish the same numbers.
    # Take away 127.0.0.1: to let other machines in.
    ports:
      - "127.0.0.1:2222:2222"
      - "127.0.0.1:2323:2323"
      - "127.0.0.1:2280:2280"
    volumes:
      - data:/data
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    sysctls:
      # Ports 22 and 23 with no privilege. This holds in the container only.
      net.ipv4.ip_unprivileged_port_start: 0
    ulimits:
      nofile: 65536
    logging:
      driver: json-file
      options: { max-size: 10m, max-file: "5" }

volumes:
  data:
