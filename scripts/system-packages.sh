#!/bin/sh
# Installs what pip cannot, unless it is there already.
#   runtime      Pango and a font, for PDFs, and OpenMP, for LightGBM
#   browser      Chromium, Poppler and fonts, for the tests of the HTML and the PDF
#   postgres     a PostgreSQL server, which the tests start for themselves
#   venv PYTHON  Python's venv module, which Debian ships apart
set -eu

case $1 in
  runtime)
    debian="libgomp1 libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-liberation fonts-dejavu-core"
    fedora="libgomp pango liberation-sans-fonts liberation-mono-fonts"
    homebrew="libomp pango" ;;
  browser)
    debian="poppler-utils fonts-noto-cjk git"
    command -v chromium chromium-browser google-chrome >/dev/null || debian="$debian chromium"
    fedora="chromium poppler-utils google-noto-sans-cjk-fonts git"
    homebrew="poppler" ;;
  postgres)
    ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null && exit 0
    debian="postgresql"
    fedora="postgresql-server"
    homebrew="postgresql@17" ;;
  venv)
    "$2" -c 'import ensurepip' 2>/dev/null && exit 0
    debian="$("$2" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
    fedora="python3-pip"
    homebrew="python" ;;
esac

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

if command -v apt-get >/dev/null; then
  missing=""
  for package in $debian; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
  done
  [ -z "$missing" ] && exit 0
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing
elif command -v dnf >/dev/null; then
  rpm -q $fedora >/dev/null || as_root dnf install -y $fedora
elif command -v brew >/dev/null; then
  brew list $homebrew >/dev/null 2>&1 || brew install $homebrew
else
  echo "No known package manager. If a later step fails, install the equivalent of: $debian" >&2
fi
