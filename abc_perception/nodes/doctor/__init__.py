"""The checks of `abc-perception doctor`."""
