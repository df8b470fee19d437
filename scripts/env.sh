# Enter the environment that `make setup` built: `. scripts/env.sh`, in bash, from any directory.
_abc_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [ ! -f "$_abc_root/install/local_setup.bash" ]; then
  echo "Run 'make setup' in $_abc_root first." >&2
  unset _abc_root
  return 1
fi
. "$_abc_root/.venv/bin/activate"
if [ -f "$_abc_root/.venv/ros-wheels.sh" ]; then
  . "$_abc_root/.venv/ros-wheels.sh"
  . "$_abc_root/install/local_setup.bash"
else
  . "$_abc_root/install/setup.bash"  # It also sources the ROS that it was built on.
fi
unset _abc_root
