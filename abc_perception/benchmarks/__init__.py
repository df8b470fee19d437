"""Measurements of speed and endurance, apart from their ROS nodes."""
