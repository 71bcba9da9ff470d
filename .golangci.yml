version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      # Imports run one way: transport, interface, hub, store. See docs/architecture.md.
      rules:
        game:
          files: ["**/game/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess/server, desc: the rules know nothing of the server }
            - { pkg: os, desc: the rules do no I/O }
            - { pkg: net, desc: the rules do no I/O }
            - { pkg: crypto/rand, desc: secrets are passed in }
            - { pkg: math/rand, desc: secrets are passed in }
            - { pkg: github.com/rs/zerolog, desc: the rules do not log }
        console:
          files: ["**/server/console/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess, desc: the console knows only bytes and lines }
          allow: [guess.example.org/guess/server/console]
          list-mode: lax
        store:
          files: ["**/server/store/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess/server, desc: the store is the end of the line }
          allow: [guess.example.org/guess/server/store]
          list-mode: lax
        hub:
          files: ["**/server/hub/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess/server, desc: the hub knows no interface or transport }
          allow: [guess.example.org/guess/server/hub/, guess.example.org/guess/server/store, guess.example.org/guess/server/metrics, guess.example.org/guess/server/peer]
          list-mode: lax
        view:
          files: ["**/server/view/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess/server, desc: view only words the hub's values }
          allow: [guess.example.org/guess/server/hub/, guess.example.org/guess/server/store]
          list-mode: lax
        session:
          files: ["**/server/session/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess/server/web, desc: shared wording belongs in view }
            - { pkg: guess.example.org/guess/server/gate, desc: a session knows no transport }
            - { pkg: golang.org/x/crypto/ssh, desc: a session knows no transport }
            - { pkg: net/http, desc: a session knows no transport }
        pages:
          files: ["**/server/web/*/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess/server/session, desc: shared wording belongs in view }
            - { pkg: guess.example.org/guess/server/gate, desc: a page knows no sockets }
        interfaces:
          files: ["**/server/session/**", "**/server/web/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess/server/hub/access, desc: permissions are the hub's }
            - { pkg: guess.example.org/guess/server/store/database, desc: storage is reached through the hub }
        transports:
          files: ["**/server/sshd/**", "**/server/telnet/**", "**/server/gate/**", "!$test"]
          deny:
            - { pkg: guess.example.org/guess/game, desc: no game lives in a transport }
            - { pkg: guess.example.org/guess/server/store, desc: storage is reached through the hub }
    staticcheck:
      dot-import-whitelist: [guess.example.org/guess/server/servertest]
      # ST1005: errors that players read are whole sentences.
      checks: [all, -ST1005]
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [revive], text: error-strings }
      - { linters: [revive], text: dot-imports } # staticcheck checks them

formatters:
  enable: [gofmt]
