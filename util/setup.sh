# Sourced by util/gemflash and util/test, with $root set to the checkout.
# Everything here prints to standard error, so --json stays clean.

guest_packages="make gcc binutils flex bison bc xz-utils libelf-dev libaio-dev"

# Installs those of the named Debian packages that are missing.
need_packages() {
    local missing=() as_root=() package
    command -v dpkg-query >/dev/null || return 0
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>&1) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2

# Installs the checkout in .venv, with the extras named, and keeps it compiled.
need_gemflash() {
    local extras=${1-} bin=$root/.venv/bin
    local installed=$root/.venv/installed$extras compiled=$root/.venv/compiled
    need_packages g++ libboost-dev python3-dev python3-venv
    [[ -x $bin/pip ]] || python3 -m venv "$root/.venv"
    if [[ ! $installed -nt $root/pyproject.toml ]]; then
        echo "Installing and compiling gemflash; the first time takes minutes."
        "$bin/pip" install -q editables hatchling pybind11 scons
        "$bin/pip" install -q --no-build-isolation -e "$root$extras"
        touch "$installed"
    fi
    if [[ ! -e $compiled || -n $(find "$root/src/gemflash" -newer "$compiled") ]]; then
        "$bin/scons" -s -C "$root"
        touch "$compiled"
    fi
} >&2
