#!/usr/bin/env bash
# Builds a release archive and a .deb for this machine's architecture, into dist/ or the folder given.
# Needs Linux, Go, a C compiler, git and dpkg-deb. The version is the commit's tag, or else its pseudo-version.
set -euo pipefail
umask 022
root="$(cd "$(dirname "$0")/.." && pwd)"
out="$(realpath -m "${1:-$root/dist}")"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$root"

CGO_ENABLED=1 go build -buildvcs=true -trimpath -ldflags='-s -w' -o "$work/chief" .
read -r _ version _ < <("$work/chief" version)
version="${version#v}"
SOURCE_DATE_EPOCH="$(git log -1 --format=%ct)"
export SOURCE_DATE_EPOCH
packaging/notices.sh >"$work/NOTICES.txt"

manual() {
  mkdir -p "$1"
  git ls-files -z README.md CHANGELOG.md LICENSE .env.example docs | xargs -0 cp --parents --no-preserve=mode -t "$1"
  cp "$work/NOTICES.txt" "$1"
}

archive() {
  local name
  name="chief_${version}_linux_$(go env GOARCH)"
  manual "$work/$name"
  install "$work/chief" "$work/$name"
  install -m 644 packaging/chief.service "$work/$name"
  tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -czf "$work/out/$name.tar.gz" "$name"
}

deb() {
  local tree="$work/deb" arch libc
  arch="$(dpkg --print-architecture)"
  libc="$(objdump -T "$work/chief" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -1)"
  manual "$tree/usr/share/doc/chief"
  install -D -m 644 LICENSE "$tree/usr/share/doc/chief/copyright"
  install -D -t "$tree/usr/bin" "$work/chief" packaging/chiefctl
  install -D -m 644 -t "$tree/lib/systemd/system" packaging/chief.service
  install -d -m 750 "$tree/etc/chief"
  sed 's|^# Copy this file to .env and remove\(.*need\.\).*|# Remove\1 Then: sudo systemctl restart chief|
    s|^# Where the database lives.*|# The service sets this to /var/lib/chief.|' .env.example >"$tree/etc/chief/chief.env"
  chmod 640 "$tree/etc/chief/chief.env"
  ln -s chief.env "$tree/etc/chief/.env"
  install -D -t "$tree/DEBIAN" packaging/deb/{postinst,prerm}
  install -m 644 packaging/deb/conffiles "$tree/DEBIAN"
  # To dpkg, a tilde is what marks a version as coming before its release.
  sed "s/@VERSION@/${version//-/\~}/; s/@ARCH@/$arch/; s/@LIBC@/$libc/" packaging/deb/control >"$tree/DEBIAN/control"
  dpkg-deb --root-owner-group -Zgzip --build "$tree" "$work/out/chief_${version}_$arch.deb" >/dev/null
}

mkdir -p "$work/out" "$out"
archive
deb
cd "$work/out"
sha256sum chief_* | tee SHA256SUMS
cp ./* "$out"
[ $# -gt 0 ] || echo '*' >"$out/.gitignore" # Or the next build's version would say that the tree has changes.
