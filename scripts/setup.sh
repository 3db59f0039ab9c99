#!/bin/sh
# Set-up for the Makefile. Each step does nothing if what it needs is there.
#   setup.sh packages VENV PYTHON
#   setup.sh browser VENV
#   setup.sh tools VENV
set -eu
venv=$2

apt_install() {
    command -v apt-get >/dev/null || return 1
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    echo "Installing the system packages $*"
    $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}

fail() {
    echo "$1" >&2
    exit 1
}

packages() {
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        "$1" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv || true
        "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
            fail "vbspider needs Python 3.11 or later. Name one: make PYTHON=python3.12"
        "$1" -m venv "$venv"
    fi
    echo "Installing the Python packages into $venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
    # pip compiles all but an editable package. Under PYTHONDONTWRITEBYTECODE every process would do so anew.
    "$venv/bin/python" -m compileall -q vbspider
    "$venv/bin/python" -c 'import lightgbm' 2>/dev/null || apt_install libgomp1 ||
        fail "LightGBM needs the OpenMP library: install libgomp, or on macOS run: brew install libomp"
}

browser_starts() {
    "$venv/bin/python" "$(dirname "$0")/check_browser.py"
}

browser() {
    browser_starts 2>/dev/null && return
    if [ -z "${VB_BROWSER_PATH:-}" ]; then
        echo "No browser starts here: trying Playwright's download, then the system's package"
        "$venv/bin/playwright" install --only-shell chromium >/dev/null 2>&1 && browser_starts 2>/dev/null && return
        apt_install chromium-headless-shell fonts-liberation fonts-noto-cjk ||
            "$venv/bin/playwright" install-deps chromium || true
    fi
    browser_starts
}

# What only the tests need. Stored snapshots were laid out with these fonts.
tools() {
    missing=
    for program in redis-server npm wget; do
        command -v $program >/dev/null || missing="$missing $program"
    done
    if command -v dpkg-query >/dev/null; then
        for font in fonts-liberation fonts-noto-cjk; do
            [ "$(dpkg-query -W -f '${db:Status-Status}' $font 2>/dev/null)" = installed ] || missing="$missing $font"
        done
    fi
    [ -n "$missing" ] || return 0
    if command -v brew >/dev/null && ! command -v apt-get >/dev/null; then
        brew install $(echo "$missing" | sed 's/redis-server/redis/; s/npm/node/') || true
    else
        apt_install $missing || true
    fi
    command -v redis-server >/dev/null || fail "The tests need these programs. Install them, and run make again:$missing"
}

case $1 in
    packages) packages "$3" ;;
    browser) browser ;;
    tools) tools ;;
esac
