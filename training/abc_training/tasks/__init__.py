"""What the networks are taught: batches, losses and hard negatives."""

__all__ = ['augmentation', 'calibration', 'classifier', 'hard_examples', 'mining', 'proposer']
