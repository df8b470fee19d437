"""Read and write ROS bags, with no ROS."""

__all__ = ['parts', 'reader', 'types', 'writer']
