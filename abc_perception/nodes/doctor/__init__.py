"""The checks of `abc-perception doctor`."""

__all__ = ['camera_sampling', 'checkup', 'install_check', 'view_check']
