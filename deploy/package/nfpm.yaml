# The .deb and the .rpm. deploy/release runs this from the top of the checkout.
name: guess
version: ${VERSION}
arch: ${ARCH}
section: games
maintainer: The Guess project
description: |-
  Number-guessing server for SSH, telnet and browsers
  Players keep statistics, climb boards and meet in live tournaments.
depends: [systemd]
rpm:
  buildhost: localhost

# /var/lib/guess is left out on purpose. systemd makes it, so no removal or
# purge of the package can take the data or the host key along.
contents:
  - { src: "dist/guess-linux-${ARCH}", dst: /usr/bin/guess, expand: true, file_info: { mode: 0755 } }
  - { src: deploy/guess.service, dst: /usr/lib/systemd/system/guess.service, file_info: { mode: 0644 } }
  - { src: deploy/package/sysusers.conf, dst: /usr/lib/sysusers.d/guess.conf, file_info: { mode: 0644 } }
  - { dst: /etc/guess, type: dir, file_info: { mode: 0755 } }
  - { src: deploy/guess.env, dst: /etc/guess/guess.env, type: config|noreplace, file_info: { mode: 0600 } }
  - { src: deploy/package/admins, dst: /etc/guess/admins, type: config|noreplace, file_info: { mode: 0644 } }
  - { dst: /usr/share/doc/guess, type: dir, file_info: { mode: 0755 } }
  - { src: dist/NOTICES, dst: /usr/share/doc/guess/NOTICES, file_info: { mode: 0644 } }
  - { src: deploy/haproxy.cfg, dst: /usr/share/doc/guess/haproxy.cfg, file_info: { mode: 0644 } }
  - { src: docs/*, dst: /usr/share/doc/guess/, file_info: { mode: 0644 } }

scripts:
  postinstall: deploy/package/postinstall
  preremove: deploy/package/preremove
  postremove: deploy/package/postremove
