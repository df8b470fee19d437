"""Our own drawings of signs and lights."""
