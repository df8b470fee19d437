"""The rclpy shells around the core. Nothing else in the package imports ROS."""
