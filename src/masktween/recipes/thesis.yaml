# The thesis's experiments (tables 4.1, 4.2 and 4.4), each as it differs from B5 and T5.
# `printed` is its J and F on val, as the thesis gives them: unsmoothed, and then smoothed.
# `against` names those that the thesis compares it with.

b1:
  varies: thesis
  about: Backbone of 128 px, with no augmentation and soft masks.
  settings:
    backbone: {crop_size: 128, mirror: false, stills: false, mask_resize: bilinear}
    transformer: null
  printed: [79.32, 66.65]
  printed_loss_difference: 40.7

b2:
  varies: thesis
  about: B1 with mirrored crops.
  settings:
    backbone: {crop_size: 128, stills: false, mask_resize: bilinear}
    transformer: null
  printed: [79.78, 66.49]
  printed_loss_difference: 39.34
  against: [b1]

b3:
  varies: thesis
  about: B2 with binary masks.
  settings:
    backbone: {crop_size: 128, stills: false}
    transformer: null
  printed: [83.12, 73.86]
  printed_loss_difference: 41.28
  against: [b2]

b4:
  varies: thesis
  about: B3 with Cityscapes.
  settings:
    backbone: {crop_size: 128}
    transformer: null
  printed: [83.34, 75.85]
  printed_loss_difference: 19.07
  against: [b3]

b5:
  varies: thesis
  about: B4 at 256 px; the backbone of every Transformer below.
  settings:
    backbone: {crop_size: 256}
    transformer: null
  printed: [84.91, 78.62]
  printed_loss_difference: 29.24
  against: [b4]

b6:
  varies: thesis
  about: B4 at 512 px.
  settings:
    backbone: {crop_size: 512}
    transformer: null
  printed: [84.61, 77.89]
  printed_loss_difference: 28.83
  against: [b5]

t1:
  varies: thesis
  about: Transformer with a Deviation weight of 1.
  settings:
    transformer: {heads: 1, encoders: 1, deviation_weight: 1}
  printed: [84.56, 78.18, 84.36, 77.02]
  against: [t5]

t2:
  varies: thesis
  about: Transformer with a Deviation weight of 50.
  settings:
    transformer: {heads: 1, encoders: 1, deviation_weight: 50}
  printed: [85.75, 80.35]
  against: [t5]

t3:
  varies: thesis
  about: Transformer with a Deviation weight of 80.
  settings:
    transformer: {heads: 1, encoders: 1, deviation_weight: 80}
  printed: [84.71, 77.6, 84.6, 76.77]
  against: [t5]

t4:
  varies: thesis
  about: Transformer with a Deviation weight of 25.
  settings:
    transformer: {heads: 1, encoders: 1, deviation_weight: 25}
  printed: [86.36, 81.78, 86.25, 81.03]
  against: [t5]

t5:
  varies: thesis
  about: Transformer with a Deviation weight of 10; the thesis's choice.
  settings:
    transformer: {heads: 1, encoders: 1, deviation_weight: 10}
  printed: [87.1, 83.58, 86.97, 82.7]

t6:
  varies: thesis
  about: Transformer with a Deviation weight of 5.
  settings:
    transformer: {heads: 1, encoders: 1, deviation_weight: 5}
  printed: [86.49, 82.49, 86.33, 81.5]
  against: [t5]

t7:
  varies: thesis
  about: T5 with two heads and no encoder.
  settings:
    transformer: {heads: 2, encoders: 0, width: 256}
  printed: [86.89, 82.98, 86.75, 82.03]
  against: [t5]

t8:
  varies: thesis
  about: T7 on maps of twice the resolution.
  settings:
    transformer:
      {heads: 2, encoders: 0, width: 256, map_size: 128, queries: 1000, deviation_weight: 40}
  printed: [86.91, 82.76]
  against: [t7]

t9:
  varies: thesis
  about: T7 with four heads.
  settings:
    transformer: {heads: 4, encoders: 0, width: 256}
  printed: [86.88, 82.83, 86.72, 81.85]
  against: [t7]

s1:
  varies: thesis
  about: T5 with no manual mask.
  settings:
    transformer: {heads: 1, encoders: 1, channels: [backbone, backbone, backbone]}
  printed: [84.79, 78.47, 84.64, 77.54]
  against: [t5]

s2:
  varies: thesis
  about: T5 with a manual mask before, and the backbone's after.
  settings:
    transformer: {heads: 1, encoders: 1, channels: [manual, backbone, backbone]}
  printed: [85.51, 79.86, 85.33, 78.77]
  against: [t5, s1]

s3:
  varies: thesis
  about: T5 without the frame after.
  settings:
    transformer: {heads: 1, encoders: 1, channels: [manual, backbone]}
  printed: [86.18, 81.04, 86.03, 80.06]
  against: [t5, s2]

s4:
  varies: thesis
  about: T5 on the frame to fill alone.
  settings:
    transformer: {heads: 1, encoders: 1, channels: [backbone]}
  printed: [84.71, 78.01, 84.56, 76.86]
  against: [t5]

s5:
  varies: thesis
  about: T5 with 0.5 for the backbone's probabilities.
  settings:
    transformer: {heads: 1, encoders: 1, channels: [manual, none, manual]}
  printed: [86.91, 82.92, 86.76, 81.94]
  against: [t5]

s6:
  varies: thesis
  about: T5 with no extra channel.
  settings:
    transformer: {heads: 1, encoders: 1, channels: [none, none, none], width: 256}
  printed: [84.75, 78.48, 84.61, 77.63]
  against: [s1, s7]

s7:
  varies: thesis
  about: S6 on the frame to fill alone.
  settings:
    transformer: {heads: 1, encoders: 1, channels: [none], width: 256}
  printed: [84.84, 78.72, 84.69, 77.7]
  against: [t5]

s8:
  varies: thesis
  about: T5 on the images in place of their features.
  settings:
    transformer: {heads: 1, encoders: 1, input: image, width: 6, learning_rate: 1e-2}
  printed: [84.62, 78.15, 84.4, 76.96]
  against: [t5]
