"""What travels between nodes, and how: topics, messages, stamps and DDS profiles."""
