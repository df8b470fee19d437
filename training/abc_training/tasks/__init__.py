"""What the networks are taught: batches, losses and hard negatives."""
