# Prints a line for each thing that outside programs may name in the generated header, the runtime
# and the builds. interface_test.c runs it, in a folder of its own.
set -eu

# Prints what a header declares, with types, values and the places of members.
declarations() {
    clang-19 -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump -I "$SOURCE/runtime" -x c "$1" >tree
    awk -v prefix="^$2" -F "'" '
        { count = split($1, words, " "); name = words[count] }
        /^.-/ { record = constant = "" }
        /^.-RecordDecl.*definition/ && words[count - 1] ~ prefix { record = words[count - 1]; place = 0 }
        /^. .-FieldDecl/ && record { print "member", record, place++, name ":", $2 }
        /^.-(Function|Typedef|Var)Decl/ && name ~ prefix { print "name", name ":", $2 }
        /EnumConstantDecl/ { constant = tolower(name) ~ prefix ? name : "" }
        /value: Int/ && constant { print "constant", constant, "=", name }' tree
    # Sizes may change from one compilation to the next, but error codes may not.
    clang-19 -E -dM -I "$SOURCE/runtime" -x c "$1" >macros
    awk -v prefix="^$2" 'tolower($2) ~ prefix { print "macro", $2 ($2 ~ /_(OK|ERROR_.*)$/ ? " = " $3 : "") }' macros
}

# header TITLE ARGUMENT...: what those arguments add to the headers before.
header() {
    title=$1
    shift
    "$TFCC" "$@" -o m.o --quiet --target x86_64-linux-gnu
    declarations m.h m_ >declared
    # The arena's member and the printer's helper are the header's own business.
    sed -E 's/_header_must_match_object_[0-9a-f]+//; /^member m_(arena|state|scratch) /d; / m_profile_column:/d' declared | sort -u >own
    grep -vxFf plain own >added
    [ -s plain ] || cp own plain
    sed "s/^/header, $title: /" added
}

: >plain
header "plain" "$MODELS/linear.pbtxt"
header "--io-in-arena" "$MODELS/linear.pbtxt" --io-in-arena
header "--batch 1,4 --threads 2" "$MODELS/linear.pbtxt" --batch 1,4 --threads 2
header "--slice --separate-scratch" "$MODELS/linear.pbtxt" --slice 1000 --separate-scratch
header "--self-test" "$MODELS/linear.pbtxt" --self-test
header "--profile" "$MODELS/linear.pbtxt" --profile
header "--quantize-io" "$SOURCE/samples/digits/digits.pb" --quantize int8 --quantize-io --ranges "$MODELS/digits_v1.ranges"
header "--stream" "$MODELS/linear.pbtxt" --stream 1=3
header "a random op with no seed" "$MODELS/noise.pbtxt" --output first
header "--dim" "$MODELS/pick.pbtxt" --input x=n,2 --input keep=n --dim n=0..8 --threads 2
header "state and signatures" "$SOURCE/samples/train/saved_model" --signature train --signature predict

declarations "$SOURCE/runtime/tfcc_rt.h" tfcc_ >declared
sed 's/^/runtime: /' declared

cat "$SOURCE"/cmake/* "$SOURCE/compiler/CMakeLists.txt" | awk -F '[() ]+' '
    /^function\(/ { name = $2 ~ /^tfcc_/ ? $2 : ""; if (name) print "cmake: function", name }
    /cmake_parse_arguments/ && name {
        count = split($0, words, /[";]/)
        for (i = 2; i < count; i++) if (words[i] ~ /^[A-Z_]+$/) print "cmake: keyword", words[i], "of", name
    }
    match($0, /\(tfcc::[a-z]+ ALIAS/) { print "cmake: target", substr($0, RSTART + 1, RLENGTH - 7) }'
sed -nE 's/^def ([a-z][a-z_]*)\(.*/bazel: macro \1/p' "$SOURCE/bazel/defs.bzl"
