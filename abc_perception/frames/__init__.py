"""Pictures from messages, files, videos, bags and cameras."""
