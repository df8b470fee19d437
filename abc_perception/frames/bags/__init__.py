"""Read and write ROS bags, with no ROS."""
