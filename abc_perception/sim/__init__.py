"""Signs and scenes that the project draws itself."""
