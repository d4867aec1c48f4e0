#!/usr/bin/env bash
# Finds, downloads or builds squeeze, and gives its path as the output `binary`.
# shellcheck source=common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# The targets are those of .github/workflows/release.yml.
target() {
    case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) echo x86_64-unknown-linux-gnu ;;
    Linux-ARM64) echo aarch64-unknown-linux-gnu ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
    *) fail "there is no release for $RUNNER_OS on $RUNNER_ARCH: install squeeze, and set the input 'binary'" ;;
    esac
}

# Unpacks the archive named $2 of the release $1 in the working folder.
download() {
    local release=$GITHUB_SERVER_URL/$STEP_REPOSITORY/releases/download/$1 file
    for file in "$2.tar.gz" SHA256SUMS; do
        curl --fail --silent --show-error --location --retry 3 --output "$file" "$release/$file" ||
            fail "cannot download $release/$file"
    done
    grep -qxF "$(digest <"$2.tar.gz")  $2.tar.gz" SHA256SUMS ||
        fail "$2.tar.gz does not have the checksum that its release lists"
    tar -xzf "$2.tar.gz"
}

version=$STEP_VERSION
if [[ -z $version && $STEP_REF == v[0-9]*.*.* ]]; then
    version=$STEP_REF
fi
program=squeeze
[[ $RUNNER_OS != Windows ]] || program=squeeze.exe

if [[ -n $STEP_BINARY ]]; then
    binary=$(command -v -- "$STEP_BINARY") || fail "the input 'binary' names no program"
    binary=$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")
elif [[ -n $version ]]; then
    [[ $version =~ ^v?[0-9][0-9A-Za-z.+-]*$ ]] || fail "the input 'version' is not a tag such as v1.2.3"
    [[ -n $STEP_REPOSITORY ]] || fail "a local copy of the Action has no releases: leave out 'version'"
    version=v${version#v}
    archive=squeeze-$(target)
    folder=$(temporary)/$version
    binary=$folder/$archive/$program
    if [[ ! -x $binary ]]; then
        mkdir -p "$folder"
        cd "$folder"
        download "$version" "$archive"
    fi
else
    command -v cargo >/dev/null || fail "there is no cargo to build squeeze with: set the input 'version'"
    folder=$(temporary)/built
    binary=$folder/bin/$program
    # Away from the workspace, whose own toolchain may be too old.
    cd "$GITHUB_ACTION_PATH"
    [[ -x $binary ]] || cargo install --locked --path runtime/cli --root "$folder"
fi
output binary "$binary"
