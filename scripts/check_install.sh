#!/usr/bin/env bash
# Install the last commit as users do, outside the checkout, and run what was installed.
# Name the checks to run, or none for all: wheel git trainer workspace kilted
set -eo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone --quiet "$root" clone
mkdir frames
(. "$root/scripts/env.sh" && PYTHONPATH=$root/test:$PYTHONPATH python -c '
import cv2, drawn; cv2.imwrite("frames/1.png", drawn.stop_frame())')

pip_in() { "$1/bin/python" -m pip "$2" --quiet --disable-pip-version-check "${@:3}"; }

finds_the_stop_sign() {
  "$@" predict frames | grep 'urgent > give_way > stop'
  "$@" evaluate frames --labels labels.csv --min-urgent-recall 1 --out "$(mktemp -dp .)" >/dev/null
}

# The wheel, on Humble's Python and libraries. The tests that need no ROS run against it.
check_wheel() {
  unset PYTHONPATH
  if ! PYENV_VERSION=3.10 python3.10 -m venv humble 2>/dev/null; then
    micromamba create --quiet --yes --prefix ./humble --channel conda-forge python=3.10 pip
  fi
  pip_in humble wheel --no-deps --wheel-dir dist ./clone
  pip_in humble install -r clone/requirements/humble.txt dist/abc_perception-*.whl
  finds_the_stop_sign humble/bin/abc-perception
  humble/bin/pytest -q -p no:cacheprovider --numprocesses 2 "$root/test" \
    --ignore="$root"/test/{nodes,launch_files,trainer}
}

# With no extra, as a newcomer would type it.
check_git() {
  unset PYTHONPATH
  "$root/.venv/bin/python" -m venv plain
  pip_in plain install "git+file://localhost$root"
  finds_the_stop_sign plain/bin/abc-perception
}

# Both distributions go into a folder of their own. torch comes from the checkout's venv.
check_trainer() {
  pip_in "$root/.venv" install --no-deps --target trainer \
    "git+file://$root" "git+file://$root#subdirectory=training"
  export PYTHONPATH=$scratch/trainer
  sed -E 's/(scenes|steps_per_epoch): [0-9]+/\1: 8/; s/epochs: [0-9]+/epochs: 1/; s/rate: [0-9.]+/rate: 0.00001/' \
    trainer/abc_training/recipes/finetune.yaml >short.yaml
  # One frame leaves none to hold out, so the verdict must be that nothing was tested.
  local status=0
  "$root/.venv/bin/python" trainer/bin/abc-train finetune tuned --frames frames labels.csv \
    --recipe short.yaml >verdict.txt || status=$?
  ((status == 1))
  grep 'Not tested: stop' verdict.txt
  "$root/.venv/bin/python" trainer/bin/abc-perception predict frames --model tuned | grep stop
}

# The README's colcon command, both ways. The node is launched, or run where there is no `ros2`.
check_workspace() {
  . "$root/.venv/bin/activate"
  [[ ! -f $root/.venv/ros-wheels.sh ]] || . "$root/.venv/ros-wheels.sh"
  export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST ROS_LOCALHOST_ONLY=1 ROS_DOMAIN_ID=$((30 + RANDOM % 70))
  unset FASTRTPS_DEFAULT_PROFILES_FILE FASTDDS_DEFAULT_PROFILES_FILE ROS_STATIC_PEERS
  for flag in '' --symlink-install; do
    (
      workspace=$(mktemp -dp "$scratch")
      git clone --quiet "$root" "$workspace/src/abc_perception"
      cd "$workspace"
      $(grep -m1 '^python3 -m colcon build' "$root/docs/car.md") $flag >build.log 2>&1 ||
        { cat build.log && exit 1; }
      . install/setup.bash
      cd "$scratch"
      finds_the_stop_sign abc-perception
      start=("$workspace/install/abc_perception/lib/abc_perception/perception")
      ! command -v ros2 >/dev/null || start=(ros2 launch abc_perception car.launch.py)
      timeout --preserve-status --signal=INT 10 "${start[@]}" >node.log 2>&1
      grep 'Ready, on cpu' node.log
    )
  done
}

# The node tests, in a clone that is set up with the wheels of the release after Jazzy.
check_kilted() {
  unset PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH LD_LIBRARY_PATH ROS_DISTRO \
    _ROS_WHEELS_BOOTSTRAP_COMPLETE
  git clone --quiet "$root" kilted
  cd kilted
  cp requirements/{kilted,ros}-wheels.txt
  make setup
  pip_in .venv install hypothesis
  . scripts/env.sh
  python -m pip freeze | grep '^ros-rclpy==9'
  python -m pytest -q test/nodes
}

printf 'frame,label,x1,y1,x2,y2\n1.png,stop,440,120,496,176\n' >labels.csv
for check in ${@:-wheel git trainer workspace kilted}; do
  echo "Install check: $check"
  ("check_$check")
done
