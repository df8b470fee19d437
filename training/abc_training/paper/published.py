"""The test accuracies in Tables IV and V of the paper, in percent, from coarse to fine."""

ACCURACY = {
    'cifar10': {
        'fcbase': (82.60,),
        'hcbase': (95.48, 87.13, 83.54),
        'hcours': (96.03, 86.76, 84.38),
        'frbase': (85.83,),
        'hrbase': (95.08, 86.98, 86.08),
        'hrours': (95.24, 87.01, 86.45),
    },
    'cifar100': {
        'fcbase': (50.26,),
        'hcbase': (68.67, 60.45, 55.55),
        'hcours': (69.09, 58.37, 56.43),
        'frbase': (60.21,),
        'hrbase': (78.71, 72.77, 61.88),
        'hrours': (75.81, 71.23, 62.94),
    },
    'gtsrb': {
        'fcbase': (93.97,),
        'hcbase': (99.24, 99.17, 95.03),
        'hcours': (99.30, 99.53, 97.24),
        'frbase': (94.12,),
        'hrbase': (99.60, 99.55, 94.40),
        'hrours': (99.51, 99.60, 95.53),
    },
}
