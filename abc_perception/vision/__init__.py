"""The steps that find, box and track signs in a picture. `Pipeline` joins them."""

__all__ = [
    'annotation',
    'anytime',
    'blindness',
    'boxes',
    'closer_look',
    'crops',
    'distance',
    'finder',
    'proposer',
    'runtime',
    'sightings',
    'tracking',
]
