#!/usr/bin/env bash
# usage: for_toolchain.sh TFCC COMMAND TRIPLE_FLAG FEATURES_FLAG COMPILER... --end-of-compiler WORD...
# Runs tfcc for the machine that the compiler, under its flags, says that it compiles for. Where
# neither those flags nor the words name a CPU, the model chooses among several at run time.
set -eo pipefail
tfcc=$1 command=$2 triple_flag=$3 features_flag=$4
shift 4
compiler=()
while [ "$1" != --end-of-compiler ]; do
    compiler+=("$1")
    shift
done
shift

machine=()
if [ -n "$triple_flag" ]; then
    triple=$("${compiler[@]}" -dumpmachine)
    macros=$("${compiler[@]}" -x c -dM -E /dev/null)
    if [[ $macros == *"define __i386__ "* ]]; then # GCC's triple ignores -m32
        triple=${triple/#x86_64/i686}
    fi
    case $triple in
    x86_64-* | i[3-6]86-* | aarch64-* | arm64-* | arm*linux*hf | riscv64*linux*) ;;
    *)
        echo "tfcc: error: cannot tell the target from the compiler's '$triple';" \
            "name it with $triple_flag, and its CPU too" >&2
        exit 1
        ;;
    esac
    machine=("$triple_flag=$triple")

    features=
    for feature in sse3 ssse3 sse4.1 sse4.2 avx avx2 fma f16c bmi bmi2 avx512{f,bw,dq,vl}; do
        if grep -qi "define __${feature/./_}__ " <<<"$macros"; then
            features+=${features:+,}+$feature
        fi
    done
    if [ -n "$features_flag" ]; then
        machine+=("$features_flag=$features")
        names_cpu=' -m(arch=|cpu=|no-(s+e|avx|fma|f16c)|general-regs-only)'
        if ! [[ " ${compiler[*]}" =~ $names_cpu || " $*" =~ \ ${features_flag}[\ =] ]]; then
            machine+=("${features_flag%features}cpu=auto")
        fi
    fi
fi
exec "$tfcc" ${command:+"$command"} "${machine[@]}" "$@"
