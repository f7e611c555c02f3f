#!/usr/bin/env bash
# Prints the licence files of all that is compiled into chief. Needs Go, and builds nothing.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=1 LC_ALL=C

# licences keeps those of the paths on its input that are licence files.
licences() {
  grep -iE '(^|[/.-])(licen[cs]es?|copying|copyright|notice|patents|ofl)([/.-]|$)' | grep -vE '(^|/)testdata/|\.(go|license)$' | sort || true
}

# show prints the files on its input, which are in a folder, under the name of what they belong to.
show() {
  local owner="$1" folder="$2" file
  while read -r file; do
    printf '\n\n======== %s: %s\n\n' "$owner" "$file"
    cat "$folder/$file"
  done
}

echo "chief includes the work below. The source of each Go module is published under its path, at the version given."

goroot="$(go env GOROOT)"
ls "$goroot" | licences | show "$(go env GOVERSION)" "$goroot"

go list -deps -f '{{if and .Module .Module.Main}}{{range .EmbedFiles}}{{$.ImportPath}}/{{println .}}{{end}}{{end}}' . |
  cut -d/ -f2- | licences | show chief .

go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' . | sort -u |
  while read -r module folder; do
    files="$(cd "$folder" && find . -type f | cut -c3- | licences)"
    if [ -z "$files" ]; then
      echo "$module has no licence file" >&2
      exit 1
    fi
    show "$module" "$folder" <<<"$files"
  done
