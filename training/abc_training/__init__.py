"""Training for abc_perception's model bundles."""

import os

# By default torch's idle threads spin. Beside any busy process, they then keep the one thread that
# has work from its core, and a step takes many times as long. OpenMP reads this when torch loads.
os.environ.setdefault('OMP_WAIT_POLICY', 'PASSIVE')
