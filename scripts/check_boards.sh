#!/usr/bin/env bash
# Run this checkout's bundle on emulated CPUs, and compare its labels and boxes with this machine's.
# It checks results, never speed. Any arguments are more pictures to compare.
# It needs Debian on x86-64, with qemu-user-static installed.
set -eo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
arm=$root/.venv-aarch64
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Unpack Debian's arm64 Python and the Arm wheels of our libraries. The host's packages stay as they are.
unpack_arm_system() {
  local apt=(apt-get -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oAPT::Sandbox::User="$(id -un)"
    -oDir::State="$scratch/apt" -oDir::State::status=/dev/null -oDir::Cache="$scratch/apt")
  rm -rf "$arm"
  mkdir -p "$scratch"/apt/{lists,archives}/partial "$arm/proc"
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends -oDebug::NoLocking=1 python3 libstdc++6
  for package in "$scratch"/apt/archives/*.deb; do dpkg --extract "$package" "$arm"; done
  local install=(python -m pip install --quiet --disable-pip-version-check --no-deps --target "$arm/wheels"
    --python-version "$(readlink "$arm/usr/bin/python3" | tr -d a-z)"
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64)
  "${install[@]}" --requirement "$root/requirements/libraries.txt"
  "${install[@]}" $(python -m pip freeze | grep -E '^(numpy|onnxruntime|opencv-python-headless)==')
  touch "$arm/complete"
}

# on_arm CORE PART FEATURES ARGUMENT...: ONNX Runtime reads /proc/cpuinfo, and crashes on the host's.
on_arm() {
  for number in $(seq 0 $(($(nproc --all) - 1))); do
    printf 'processor\t: %s\nFeatures\t: fp asimd evtstrm crc32 cpuid %s\nCPU implementer\t: 0x41\n' "$number" "$3"
    printf 'CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: %s\nCPU revision\t: 1\n\n' "$2"
  done >"$arm/proc/cpuinfo"
  PYTHONPATH=$root:$arm/wheels qemu-aarch64-static -cpu "$1" -L "$arm" "$arm/usr/bin/python3" -s "${@:4}"
}

pi4() { on_arm cortex-a72 0xd08 '' "$@"; }
pi5() { on_arm cortex-a76 0xd0b 'atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp' "$@"; }

# Without -S, the ROS wheels would start Python again, outside the emulator.
x86_without_vnni() {
  PYTHONPATH=$root:$(python -c 'import sys; print(*sys.path, sep=":")') qemu-x86_64-static \
    -cpu Haswell-noTSX,-pcid,-x2apic,-tsc-deadline,-invpcid "$(command -v python)" -S "$@"
}

# check BOARD PRESENT ABSENT: the two CPU features show that the emulator is what runs.
check() {
  echo "Board check: $1"
  "$1" -c "from numpy._core._multiarray_umath import __cpu_features__ as has
assert has['$2'] and not has['$3'], 'this is not the CPU that was asked for'"
  "$1" "${predict[@]}" >"$scratch/$1.jsonl"
  python "$root/scripts/compare_predictions.py" "$scratch/native.jsonl" "$scratch/$1.jsonl" || status=1
}

. "$root/scripts/env.sh"
[[ $arm/complete -nt $root/requirements/ros-wheels.txt ]] || unpack_arm_system

# Every class, a stop sign at two frame sizes, and an empty hall.
PYTHONPATH=$root:$root/test python - "$scratch" <<'END'
import sys, cv2, drawn
from abc_perception.sim.still_frames import wall_of
every_class = wall_of(range(len(drawn.HIERARCHY.levels[-1].labels)))
stops = [cv2.resize(drawn.stop_frame(), size) for size in ((320, 240), (640, 480))]
for number, frame in enumerate([every_class, *stops, drawn.frame_with()]):
    cv2.imwrite(f'{sys.argv[1]}/{number}.png', frame)
END
predict=(-m abc_perception predict --json "$scratch"/*.png "$@")
PYTHONPATH=$root python "${predict[@]}" >"$scratch/native.jsonl"

status=0
check pi4 ASIMD ASIMDDP
check pi5 ASIMDDP SVE
check x86_without_vnni AVX2 AVX512VNNI
exit $status
