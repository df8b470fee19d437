"""Score a bundle on data sets and recordings."""

__all__ = [
    'accuracy',
    'bag_observations',
    'blindness',
    'evaluator',
    'gallery',
    'gates',
    'inputs',
    'label_export',
    'latency',
    'observation',
    'offline',
    'report',
    'scoring',
]
