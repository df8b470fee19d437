"""Our own drawings of signs and lights."""

__all__ = ['canvas', 'lettering', 'lights', 'pictograms', 'plates', 'signs', 'style', 'vocabulary']
