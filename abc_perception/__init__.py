"""Traffic-sign perception that answers "urgent?" before it answers "which sign?"."""

__all__ = ['arrays', 'bundle', 'errors', 'hierarchy', 'options', 'pipeline', 'results', 'yaml_file']
