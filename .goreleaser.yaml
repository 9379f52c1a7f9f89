version: 2
project_name: covary

before:
  hooks:
    - rm -rf build/share
    - go run ./internal/manual -share build/share -version {{ .Version }}

builds:
  - &program
    id: covary
    main: ./cmd/covary
    binary: covary
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/covary-go/covary/internal/cli.releaseVersion=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: covary-cluster
    main: ./cmd/covary-cluster
    binary: covary-cluster

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - README*
      - docs
      - {src: build/share/man, dst: man}
      - {src: build/share/completions, dst: completions}
      - {src: build/share/THIRD_PARTY_LICENSES, strip_parent: true}

nfpms:
  - formats: [deb]
    maintainer: The covary authors
    homepage: https://github.com/covary-go/covary
    description: |-
      Model covariance that varies over space and over time
      Learns how tracked things move and how uncertain that is at each place,
      and forecasts the covariance matrix of a series.
    license: MIT
    section: science
    priority: optional
    contents:
      - {src: LICENSE, dst: /usr/share/doc/covary/copyright}
      - {src: build/share/THIRD_PARTY_LICENSES, dst: /usr/share/doc/covary/THIRD_PARTY_LICENSES}
      - {src: build/share/man/*, dst: /usr/share/man/man1/}
      - {src: build/share/completions/bash/*, dst: /usr/share/bash-completion/completions/}
      - {src: build/share/completions/zsh/*, dst: /usr/share/zsh/vendor-completions/}
      - {src: build/share/completions/fish/*, dst: /usr/share/fish/vendor_completions.d/}

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .ShortCommit }}"
