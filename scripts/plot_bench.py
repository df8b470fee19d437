"""Plot `abc-perception bench --baselines ... --json`: plot_bench.py BENCH.json PICTURE."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

BARS = {
    'level1': ('Level 1: urgent?', '#cf222e'),
    'level2': ('Level 2: family', '#bf8700'),
    'level3': ('Level 3: class', '#0969da'),
    'ssdlite320': ('SSDLite320, network alone', '#8c959f'),
}

result = json.loads(Path(sys.argv[1]).read_bytes())
figure = Figure(figsize=(7.5, 2.7), layout='constrained')
axes = figure.subplots()
for key, (name, colour) in BARS.items():
    if times := result['ms'].get(key):
        middle, tail = times['p50'], times['p99']
        axes.barh(name, middle, xerr=[[0], [tail - middle]], color=colour, capsize=3)
        axes.annotate(
            f'{middle:.2f}',
            (0, name),
            (6, 0),
            textcoords='offset points',
            va='center',
            color='white',
        )
axes.invert_yaxis()
axes.spines[['top', 'right']].set_visible(False)
axes.set_xlabel(
    f'ms from a 640x480 frame: median and p99, one thread of {result["hardware"]["name"]}'
)
figure.savefig(sys.argv[2], dpi=120)
