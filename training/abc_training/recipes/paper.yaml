# The paper's training, for `abc-train paper` and `abc-train reproduce`.
batch_size: 128
momentum: 0.9

loss_weights:  # Table II: from this epoch on, a weight for each level
  0: [0.98, 0.01, 0.01]
  10: [0.1, 0.8, 0.1]
  20: [0.1, 0.2, 0.7]
  30: [0.05, 0.15, 0.85]  # These sum to 1.05 in the paper too.

schedules:  # Table III: from this epoch on, a learning rate. The run lengths are assumed.
  cifar10:
    cnn: {epochs: 60, rates: {0: 0.003, 40: 0.0005, 50: 0.0001}}
    resnet: {epochs: 100, rates: {0: 0.003, 60: 0.0005, 80: 0.0001}}
  cifar100: &larger
    cnn: {epochs: 80, rates: {0: 0.001, 55: 0.0002, 70: 0.00005}}
    resnet: {epochs: 100, rates: {0: 0.01, 60: 0.001, 80: 0.0001}}
  gtsrb: *larger

# `width` is the first block's channels; all other layers scale with it. With `epochs`, both
# schedules are compressed to that length, and the rates raised by the same factor.
presets:
  paper:
    cnn: {width: 64}
    resnet: {width: 64}
  small:
    cnn: {width: 16, epochs: 14}
    resnet: {width: 32, epochs: 12}

sides:  # of the pictures, in pixels, where it is not 32
  gtsrb: {resnet: 48}

full_width_epochs: 20  # of the one run at the paper's width that the small grid includes
