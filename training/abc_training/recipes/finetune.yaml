# The recipe of `abc-train finetune`.
seed: 0

scenes: 5000  # composed pictures for the proposer
proposer: {epochs: 4, batch_size: 32, learning_rate: 0.001}

mining: {threshold: 0.25, scenes: 5000, road_passes: 4}

steps_per_epoch: 200  # of the classifier
classifier: {epochs: 6, batch_size: 64, learning_rate: 0.0004}
distillation: 1.5     # more keeps old signs better, and learns new ones more slowly
