# Each recipe is a family of code, and the settings in which it differs from that family's defaults.

thesis:
  family: thesis
  about: The thesis's B5 and T5 as published. Needs a GPU.

thesis-small:
  family: thesis
  about: The same code, sized to train on two cores within an hour.
  settings:
    backbone:
      trunk: resnet18
      trunk_stages: 3
      weights: imagenet
      atrous_rates: [2, 4]
      crop_size: 96
      epochs: 14
      epoch_samples: 2560
      batch_size: 16
      learning_rate: 2e-3
      halve_every: 2
    transformer:
      map_size: 32

thesis-tiny:
  family: thesis
  about: The same code, sized to learn the generated sample in a minute, with nothing to download.
  settings:
    backbone:
      trunk: resnet18
      trunk_stages: 2
      weights: random
      atrous_rates: [2, 4]
      features: 48
      crop_size: 96
      epochs: 6
      epoch_samples: 960
      batch_size: 12
      learning_rate: 5e-3
      halve_every: 2
    transformer:
      map_size: 24
      width: 48
      heads: 2
      encoders: 0
      feed_forward: 96
      queries: 128
      deviation_weight: 1.4
      epochs: 4
      epoch_samples: 960
      batch_size: 8
      learning_rate: 2e-3
      halve_every: 1
