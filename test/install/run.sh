#!/bin/bash
# Installs nirtext in each of the ways that a user may, outside the checkout, and uses the result.
#
#     test/install/run.sh BUILD_DIR [prefix|tarball|deb|subproject]...
#
# All but `prefix` start from the last commit, and build it again without optimisation. Prints TAP.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "${1:?usage: run.sh BUILD_DIR [WAY]...}" && pwd)
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

count=0
# check WHAT COMMAND...: the command's output is shown only if it fails.
check() {
    local what=$1 status
    shift
    set +e
    (set -e; "$@") >"$work/log" 2>&1
    status=$?
    set -e
    [ $status = 0 ] || { tail -n 60 "$work/log"; echo "not ok $((++count)) - $what"; exit 1; }
    echo "ok $((++count)) - $what"
}

# ---- What an installation under $prefix must do

main_job() {
    opt-run -pass=from-ssa -check "$examples/swap.nir" -o out.nir
    grep -q @store_reg out.nir
    [ "$(grep -c '= phi ' out.nir)" = 0 ]
}

has_every_file() {
    local tool
    for tool in opt-run nir-{run,check,bisect,reduce,gen,fuzz,prove,report}; do
        test -s "$prefix/share/bash-completion/completions/$tool"
    done
    for tool in "$prefix"/bin/*; do
        "$tool" --version
        zcat -f "$prefix/share/man/man1/${tool##*/}".1* | grep '^\.SH EXAMPLES'
    done
    diff -r "$root/include/nirtext" "$prefix/include/nirtext"
    ls "$libdir"/libnirtext.{a,so,so.0} "$prefix"/share/{vim/vimfiles/syntax/nir.vim,nirtext/textmate}
}

exports_only_its_own() {
    diff <(nm -D --defined-only -j "$libdir/libnirtext.so" | sort) \
        <(grep -hoP '^NT_API .*?\b\Knt_\w+(?=\()' "$prefix"/include/nirtext/*.h |
            grep -vx nt_plugin_init | sort)
    diff /dev/null <(nm -g --defined-only "$libdir/libnirtext.a" | awk 'NF == 3 && $3 !~ /^nt_/')
    diff /dev/null <(objdump -p "$libdir/libnirtext.so" | grep NEEDED | grep -Ev 'lib[cm]\.so')
}

links_statically() {
    pkg-config --static --cflags --libs nirtext |
        xargs cc -static "$examples/embed/optimise.c" -o optimise
    ./optimise from-ssa <"$examples/swap.nir" | grep @store_reg
}

use_installation() {
    local way=$1 prefix=$2 libdir examples=$work/$1-examples
    libdir=$(dirname "$(find "$prefix" -name libnirtext.a)")
    local -x PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$libdir/pkgconfig
    # Only a staged installation is not where its nirtext.pc says.
    local -x LD_LIBRARY_PATH=${PKG_CONFIG_SYSROOT_DIR:+$libdir}
    cp -r "$prefix/share/doc/nirtext/examples" "$examples"
    check "$way: opt-run takes a shader out of SSA" main_job
    check "$way: each tool, man page, completion, library and header is there" has_every_file
    check "$way: the libraries export only nt_ names and need only libc" exports_only_its_own
    check "$way: a program links the static library" links_statically
    check "$way: the examples build and pass under nir-lit" nir-lit -sv "$examples"
}

# ---- The ways

way_prefix() {
    check "prefix: meson install" meson install -C "$build" --destdir "$work/staged"
    local -x PKG_CONFIG_SYSROOT_DIR=$work/staged
    use_installation prefix "$(dirname "$(find "$work/staged" -type d -name bin)")"
}

# Into the new folder $1.
unpack_tarball() {
    [ -f dist.tar.xz ] || {
        meson dist -C "$build" --no-tests --allow-dirty
        cp "$build"/meson-dist/nirtext-"$("$build/opt-run" --version | awk '{ print $NF }')".tar.xz \
            dist.tar.xz
    }
    mkdir -p "$1"
    tar -xf dist.tar.xz -C "$1" --strip-components=1
}

install_tarball() {
    unpack_tarball source
    meson setup source/build source --prefix="$work/opt" -Doptimization=0 -Dtests=false
    meson install -C source/build
    rm -r source
}

way_tarball() {
    check "tarball: meson dist, then build and install" install_tarball
    use_installation tarball "$work/opt"
}

# Into a root of its own, so that the machine stays as it is; apt says if it would accept it.
install_deb() {
    unpack_tarball package/source
    (cd package/source && DEB_BUILD_OPTIONS="noopt noautodbgsym parallel=$(nproc)" \
        dpkg-buildpackage --build=binary --no-sign)
    rm -r package/source
    apt-get --simulate --no-install-recommends install ./package/nirtext_*.deb
    mkdir -p deb-root/var/lib/dpkg
    dpkg --root=deb-root --log=dpkg.log --force-depends --force-not-root --force-bad-path \
        --path-include='*' --install package/nirtext_*.deb
}

way_deb() {
    check "deb: dpkg-buildpackage, then install" install_deb
    local -x PKG_CONFIG_SYSROOT_DIR=$work/deb-root
    use_installation deb "$work/deb-root/usr"
}

build_parent() {
    cp -r "$root/examples" parent
    cd parent/embed
    mkdir subprojects
    printf '[wrap-git]\nurl = file://%s\nrevision = head\n' "$root" >subprojects/nirtext.wrap
    meson setup build --force-fallback-for=nirtext -Dbuildtype=plain
    meson test -C build --print-errorlogs
    ninja -C build optimise
    build/optimise from-ssa <../swap.nir | grep @store_reg
}

way_subproject() {
    check "subproject: a parent links the library and runs opt-run" build_parent
}

[ $# != 0 ] || set -- prefix tarball deb subproject
for way; do
    "way_$way"
done
echo "1..$count"
