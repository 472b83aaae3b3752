#!/bin/bash
# Fuzzes the reader, the verifier and the printer with libFuzzer, under ASan and UBSan.
#
#     test/fuzz/run.sh BUILD_DIR                          a short run, the same each time
#     test/fuzz/run.sh BUILD_DIR -max_total_time=600      any other flags of libFuzzer
#
# BUILD_DIR is a finished build, by any compiler: only its generated sources are used. The fuzzer,
# what a long run has learnt, and any input that fails are left in BUILD_DIR/fuzz.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "${1:?usage: run.sh BUILD_DIR [LIBFUZZER_FLAG...]}" && pwd)
shift
out=$build/fuzz
mkdir -p "$out/learnt"

# Ninja, so that only what has changed is compiled again.
{
    echo "flags = -std=c11 -D_GNU_SOURCE -O1 -gline-tables-only -I'$root' -I'$build' \$"
    echo "  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all"
    printf 'rule cc\n  command = clang $flags -MD -MF $out.d -c $in -o $out\n  depfile = $out.d\n'
    printf 'rule link\n  command = clang $flags $in -lm -o $out\n'
    objects=
    for source in "$root"/{utils,ir,ir/ops,parser,printer,verifier,test/fuzz}/*.c \
        "$root"/ir/analysis/{cfg,dominance}.c "$build"/{ir/ops,parser}/*.c; do
        object=$(basename "$(dirname "$source")")-$(basename "$source" .c).o
        echo "build $object: cc ${source// /\$ }"
        objects+=" $object"
    done
    echo "build text-fuzzer: link$objects"
} >"$out/build.ninja"
ninja -C "$out" --quiet

# Each case of a test is a seed, without the comments that would make it a test again.
rm -rf "$out/seeds" "$out/fresh"
mkdir "$out/fresh"
cp -r "$root/test/fuzz/Inputs" "$out/seeds"
for test in "$root"/test/{verifier,printer}/*.nir; do
    awk -v stem="$out/seeds/$(basename "$test" .nir)-" '
        /^\/\/ -----/ { close(stem n); n++ }
        !/^ *\/\// { sub(/ *\/\/ (expected-|CHECK).*/, ""); print >(stem n) }' "$test"
done

corpus=$out/learnt
if [ $# = 0 ]; then
    corpus=$out/fresh
    set -- -seed=1 -runs=20000
fi
exec "$out/text-fuzzer" -dict="$root/test/fuzz/nir.dict" -max_len=4096 -timeout=10 -verbosity=0 \
    -print_final_stats=1 -artifact_prefix="$out/" "$@" "$corpus" "$out/seeds"
