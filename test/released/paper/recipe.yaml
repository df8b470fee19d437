batch_size: 10
momentum: 0.9
loss_weights: {0: [0.3, 0.3, 0.4]}
schedules:
  cifar10: &both
    cnn: {epochs: 2, rates: {0: 0.003}}
    resnet: {epochs: 2, rates: {0: 0.003}}
  cifar100: *both
  gtsrb: *both
presets:
  small: &narrow
    cnn: {width: 1}
    resnet: {width: 1}
  paper: *narrow
full_width_epochs: 1
