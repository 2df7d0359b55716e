# Each recipe is a family of code, and the settings in which it differs from that family's defaults.

tween:
  family: tween
  about: The default model. Starts from the weights that ship, and tunes them to your data.

tween-scratch:
  family: tween
  about: The default model from ImageNet's weights alone, sized to train on two cores in an hour.
  settings:
    backbone:
      start: imagenet
      epochs: 10
      epoch_samples: 8000
      learning_rate: 2e-3
    transformer:
      epochs: 2
      epoch_samples: 24000
      learning_rate: 4e-3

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
      epochs: 16
      epoch_samples: 2560
      batch_size: 16
      learning_rate: 2e-3
      halve_every: 2
    transformer:
      map_size: 32
      width: 64
      heads: 4
      encoders: 0 # as in the thesis's T7 and T9
      feed_forward: 128
      queries: 160
      position_periods: 8
      position_temperature: 16
      deviation_weight: 2.5 # it and the smoothing scale with the map's area
      smoothing: 0.2
      epochs: 12
      epoch_samples: 4000
      patience: 3
      batch_size: 8
      learning_rate: 1e-3
      halve_every: 3

thesis-quarter:
  family: thesis
  about: B5 and T5 at a quarter of their resolution, so that `study` takes under two hours on one core.
  settings:
    backbone:
      trunk: resnet18
      trunk_stages: 2
      weights: imagenet
      atrous_rates: [2, 4]
      features: 64
      crop_size: 64
      epochs: 6
      epoch_samples: 4000
      patience: 6
      batch_size: 16
      learning_rate: 3e-3
      halve_every: 1
    transformer:
      map_size: 16
      mask_resize: area # so coarse a map needs the fractions
      width: 48
      feed_forward: 96
      queries: 100
      position_periods: 4
      position_temperature: 8
      deviation_weight: 0.625
      smoothing: 0.05
      mirror: false
      epochs: 6
      epoch_samples: 2400
      patience: 6
      batch_size: 8
      learning_rate: 2e-3
      halve_every: 2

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
      epochs: 4
      epoch_samples: 840
      batch_size: 12
      learning_rate: 5e-3
      halve_every: 1
    transformer:
      map_size: 24
      width: 48
      heads: 3
      encoders: 0
      feed_forward: 96
      queries: 128
      position_periods: 6
      position_temperature: 12
      deviation_weight: 1.4
      smoothing: 0.1
      epochs: 3
      epoch_samples: 960
      batch_size: 8
      learning_rate: 1e-3
      halve_every: 2

vistr-r50:
  family: vistr
  about: VisTR as published, which proposes tracks with nothing drawn. Needs GPUs.

vistr-r101:
  family: vistr
  about: The same with ResNet-101.
  settings:
    network: {trunk: resnet101}

vistr-small:
  family: vistr
  about: VisTR from DETR's weights, sized to train on two cores.
  settings:
    network: &small_network
      start: detr
      freezes_trunk: true
      short_side: 320
      long_side: 1056
      width: 256
      slots: 100
      dropout: 0.0
      thinning: 4
      mask_window: 32
    backbone: &small_backbone
      epochs: 4
      epoch_samples: 500
      drop_after: 3
      learning_rate: 4e-5
      encoder_share: 0.0
      fresh_share: 25.0
      mirror: false
    transformer: &small_transformer
      frames: 6
      epochs: 3
      epoch_samples: 100
      drop_after: 2
      learning_rate: 4e-5
      encoder_share: 0.25
      fresh_share: 10.0
      mirror: false

vistr-half:
  family: vistr
  about: The same at half the resolution, so that `study` takes under two hours on one core.
  settings:
    network: {<<: *small_network, short_side: 160, long_side: 528, mask_window: 16}
    backbone: *small_backbone
    transformer: {<<: *small_transformer, epoch_samples: 50}

vistr-tiny:
  family: vistr
  about: The same code, sized for a trial on the generated sample, with nothing to download.
  settings:
    network:
      trunk: resnet18
      start: random
      short_side: 96
      long_side: 160
      width: 128
      feed_forward: 256
      layers: 2
      slots: 6
      dropout: 0.0
      mask_window: 16
    transformer:
      frames: 6
      epochs: 3
      epoch_samples: 100
      drop_after: 2
      learning_rate: 5e-4
      trunk_share: 1.0
