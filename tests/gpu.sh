#!/usr/bin/env bash
# Checks the examples on a GPU: results beside the CPU's, compute-sanitizer, and times.
#
#     tests/gpu.sh [cuda|hip] [--emulate]
#
# Needs python3 with NumPy, and `sdfg` on the path or in $SDFG. --emulate tries the script itself, without a GPU.
set -euo pipefail
cd "$(dirname "$0")/.."

sdfg=${SDFG:-sdfg}
target=${1:-cuda}
emulate=${2:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each example with small sizes that fill no block evenly, and with large ones.
examples=(
    'stencil.sdfgt|-D M=67 -D N=131|-D M=4096 -D N=4096 -D STEPS=100'
    'heat.sdfg|-D M=67 -D N=131|-D M=4096 -D N=4096 -D STEPS=100'
    'matmul.sdfgt|-D M=37 -D N=45 -D K=70|-D M=1024 -D N=1024 -D K=1024'
    'layer.sdfg|-D M=37 -D N=45 -D K=70|-D M=4096 -D N=1024 -D K=1024'
    'least_squares.sdfg|-D M=70 -D N=9|-D M=8192 -D N=512'
    'histogram.sdfgt|-D N=1001|-D N=50000000'
    'devices/gpu_transpose.sdfgt|-D M=2 -D N=3|-D M=256 -D N=256'
)

run_on() {
    local where=$1
    shift
    "$sdfg" run --target "$where" ${emulate:+"$emulate"} "$@" 2>"$work/log" || { cat "$work/log" >&2 && return 1; }
}

same_results() {
    python3 -c '
import sys
import numpy as np
cpu, gpu = (np.load(path) for path in sys.argv[1:])
for name in cpu:
    np.testing.assert_allclose(gpu[name], cpu[name], rtol=1e-4, atol=1e-7, err_msg=name)' "$@"
}

least_seconds() {
    run_on "$@" --repeat 5 --format json | tail -n 1 | python3 -c 'import json; print("%.6f" % min(json.loads(input())["seconds"]))'
}

printf '%-30s %12s %12s\n' example 'cpu (s)' "$target (s)"
for example in "${examples[@]}"; do
    IFS='|' read -r name small large <<<"$example"
    read -ra small <<<"examples/$name $small"
    read -ra large <<<"examples/$name $large"
    run_on cpu "${small[@]}" --outputs "$work/cpu.npz" >/dev/null
    for level in -O0 -O2; do
        run_on "$target" "${small[@]}" "$level" --outputs "$work/gpu.npz" >/dev/null
        same_results "$work/cpu.npz" "$work/gpu.npz"
    done
    if [[ -n $emulate ]]; then
        large=("${small[@]}")
    elif [[ $target == cuda ]]; then
        for tool in memcheck racecheck synccheck; do
            compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 \
                "$sdfg" run --target cuda "${small[@]}" >"$work/log" || { cat "$work/log" && exit 1; }
        done
    fi
    on_cpu=$(least_seconds cpu "${large[@]}")
    on_gpu=$(least_seconds "$target" "${large[@]}")
    printf '%-30s %12s %12s\n' "$name" "$on_cpu" "$on_gpu"
done
