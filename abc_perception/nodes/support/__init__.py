"""What the nodes and the launch files share."""
