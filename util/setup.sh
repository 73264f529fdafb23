# Sourced by util/gemflash and util/test, with $root set to the checkout.
# Everything here prints to standard error, so --json stays clean.

guest_packages="make gcc binutils flex bison bc xz-utils bzip2 libelf-dev"
cross_packages="gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    gcc-riscv64-linux-gnu libc6-dev-riscv64-cross"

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

# Brings the extension up to date. A change to the sources gets the quick build,
# unless GEMFLASH_TUNE asks for the tuned one. With no change, and no
# GEMFLASH_TUNE, whichever build is in place stays.
need_extension() {
    local compiled=$root/.venv/compiled built wanted=quick
    built=$(cat "$root/build/kind.txt" 2>/dev/null) || true
    [[ ${GEMFLASH_TUNE:-0} == 0 ]] || wanted=tuned
    if [[ $built && -e $compiled && (-z ${GEMFLASH_TUNE-} || $built == "$wanted") &&
        -z $(find "$root/src/gemflash" "$root/SConstruct" -newer "$compiled") ]]; then
        return
    fi
    # Dated before the build, so that an edit made meanwhile is not missed.
    touch "$compiled.next"
    GEMFLASH_TUNE=${GEMFLASH_TUNE:-0} "$root/.venv/bin/scons" -s -C "$root"
    mv "$compiled.next" "$compiled"
    [[ $wanted == tuned ]] ||
        echo "This is the quick build. For one that simulates faster, set GEMFLASH_TUNE=1."
}

# Installs the checkout in .venv, with the extras named, and keeps it compiled.
need_gemflash() (
    local extras=${1-} bin=$root/.venv/bin
    local installed=$root/.venv/installed$extras
    local install=("$bin/pip" install -q --disable-pip-version-check)
    # Python compiles the few modules that a run imports, when it imports them.
    # The tests import most, in many processes, which may not write bytecode.
    [[ $extras ]] || install+=(--no-compile)
    # A second command waits here while the first installs or compiles.
    exec 9<"$root/util/setup.sh"
    flock 9
    need_packages g++ libboost-dev python3-dev python3-venv
    if [[ $installed -nt $root/pyproject.toml ]]; then
        need_extension
        return
    fi
    echo "Installing the build tools in $root/.venv"
    [[ -x $bin/pip ]] || python3 -m venv "$root/.venv"
    "${install[@]}" editables hatchling pybind11 scons
    # pip would compile it too, but would hide the progress.
    need_extension
    echo "Installing the Python packages that gemflash uses"
    GEMFLASH_PREBUILT=1 "${install[@]}" --no-build-isolation -e "$root$extras"
    touch "$installed"
) >&2
